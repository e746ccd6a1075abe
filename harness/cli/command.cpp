// The only file that includes CLI11, which is slow to compile. It knows no command by name.
#include "harness/cli/command.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "harness/base/spelling.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/configuration.hpp"
#include "harness/fixture/yaml.hpp"

namespace conform::cli {
namespace {

constexpr const char* default_configuration = "conform.toml";

/// A command, and the parser that fills in its options.
struct BoundCommand {
  std::vector<std::string> words;
  CLI::App* parser = nullptr;
  Command command;
};

CLI::Option* bind_option(CLI::App& parser, const Option& option) {
  if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    return parser.add_flag(option.name, **flag, option.help);
  }
  // `--adapter "$(a command that failed)"` must not become a run of the reference engine.
  const auto not_empty = [](const std::string& text) -> std::string {
    return text.empty() ? "the value is empty; did a command fail, or is a variable unset?" : "";
  };
  if (auto* const* text = std::get_if<std::string*>(&option.target)) {
    return parser.add_option(option.name, **text, option.help)->check(not_empty);
  }
  if (auto* const* list = std::get_if<std::vector<std::string>*>(&option.target)) {
    const bool positional = !option.name.starts_with("--");
    return parser.add_option(option.name, **list, option.help)
        ->allow_extra_args(positional)
        ->check(not_empty);
  }
  const auto not_negative = [](const std::string& text) -> std::string {
    return text.starts_with('-') ? "must not be negative" : "";
  };
  if (auto* const* whole = std::get_if<int*>(&option.target)) {
    return parser.add_option(option.name, **whole, option.help)->check(not_negative);
  }
  return parser.add_option(option.name, *std::get<double*>(option.target), option.help)
      ->check(not_negative);
}

std::vector<BoundCommand> bind_commands(CLI::App& root, const std::vector<CommandRow>& table) {
  std::vector<BoundCommand> commands;
  for (const CommandRow& row : table) {
    std::vector<std::string> words = CLI::detail::split(row.name, ' ');
    CLI::App* group = words.size() > 1 ? root.get_subcommand(words.front()) : &root;
    CLI::App* parser = group->add_subcommand(words.back(), row.summary);
    if (row.declare == nullptr) {
      parser->require_subcommand(1);
      continue;
    }
    Command command = row.declare();
    std::string footer = "Example:\n  " + row.example;
    for (const Option& option : command.options) {
      if (option.name == "--") {
        footer.insert(0, "-- " + option.placeholder + "\n    " + option.help + "\n\n");
      } else {
        bind_option(*parser, option)->type_name(option.placeholder);
      }
    }
    parser->footer(footer);
    commands.push_back({std::move(words), parser, std::move(command)});
  }
  return commands;
}

/// Moves what follows `--` into the named command's `--` option, if it has one.
void take_trailing(std::vector<std::string>& arguments, const std::vector<BoundCommand>& commands) {
  const auto dashes = std::ranges::find(arguments, "--");
  for (const BoundCommand& bound : commands) {
    const auto option = std::ranges::find(bound.command.options, "--", &Option::name);
    if (dashes != arguments.end() && option != bound.command.options.end() &&
        std::mismatch(bound.words.begin(), bound.words.end(), arguments.begin(), dashes).first ==
            bound.words.end()) {
      std::get<std::vector<std::string>*>(option->target)->assign(dashes + 1, arguments.end());
      arguments.erase(dashes, arguments.end());
      return;
    }
  }
}

/// The option that a configuration key sets. A key outside any section is for every command.
CLI::Option* configured_option(const BoundCommand& bound, const Setting& setting) {
  if (!setting.section.empty() && setting.section != bound.words) {
    return nullptr;
  }
  std::string name = setting.key;
  std::ranges::replace(name, '_', '-');
  CLI::Option* option = bound.parser->get_option_no_throw("--" + name);
  return option != nullptr ? option : bound.parser->get_option_no_throw(name);
}

void apply_setting(const Setting& setting, const std::vector<BoundCommand>& commands,
                   const BoundCommand& chosen) {
  const std::string name =
      join(setting.section, ".") + (setting.section.empty() ? "" : ".") + setting.key;
  if (std::ranges::none_of(commands, [&](const BoundCommand& bound) {
        return configured_option(bound, setting) != nullptr;
      })) {
    throw std::runtime_error("`" + name +
                             "` is not an option; `conform COMMAND --help` lists them");
  }
  if (setting.values.empty()) {
    throw std::runtime_error("`" + name + "` is an empty list; give it a value or remove it");
  }
  CLI::Option* option = configured_option(chosen, setting);
  if (option != nullptr && option->count() == 0) {
    option->add_result(setting.values);
    option->run_callback();
  }
}

/// A stray word is named first, since CLI11's other complaints may only follow from it.
std::string usage_fault(const CLI::App& root, const CLI::ParseError& error) {
  const std::vector<std::string> strays = root.remaining(true);
  if (strays.empty() || strays.front() == "--") {
    return error.what();
  }
  return strays.front().starts_with('-')
             ? "there is no option `" + strays.front().substr(0, strays.front().find('=')) + "`"
             : "the word `" + strays.front() + "` was not expected";
}

/// What to do about faulty arguments: the likely spelling of a stray word, and where help is.
std::string usage_advice(CLI::App& root) {
  CLI::App* reached = &root;
  std::string called = "conform";
  while (!reached->get_subcommands().empty()) {
    reached = reached->get_subcommands().front();
    called += " " + reached->get_name();
  }
  std::vector<std::string> known;
  for (const CLI::App* command : reached->get_subcommands([](CLI::App*) { return true; })) {
    known.push_back(command->get_name());
  }
  for (const CLI::Option* option : reached->get_options()) {
    known.push_back(option->get_name());
  }
  std::string advice = "`" + called + " --help` lists what it takes.";
  for (const std::string& stray : root.remaining(true)) {
    const std::string written = stray.substr(0, stray.find('='));
    const std::string nearest = nearest_name(written, {known.begin(), known.end()});
    if (written != nearest && edit_distance(written, nearest) <= 2) {
      return "Did you mean `" + nearest + "`? " + advice;
    }
  }
  return advice;
}

/// Keeps the first fault of the usage, so that reading can go on and find the reports' names.
struct FirstFault {
  void attempt(const std::string& prefix, const std::function<void()>& action) {
    try {
      action();
    } catch (const std::runtime_error& error) {
      message = message.empty() ? prefix + error.what() : message;
    }
  }

  std::string message;
};

/// The first value that an option gets wins: the command line's, a section's, the top's.
void apply_configuration(const std::string& file, const std::vector<BoundCommand>& commands,
                         const BoundCommand& chosen, FirstFault& fault) {
  std::string text;
  std::optional<std::vector<Setting>> settings;
  fault.attempt(file + ": ", [&] {
    text = fixture::read_text(file);
    settings = parse_configuration(text);
  });
  // A broken file still names the reports that must not stay in place.
  for (const Setting& setting : settings ? *settings : salvage_configuration(text)) {
    fault.attempt(file + ": ", [&] { apply_setting(setting, commands, chosen); });
  }
}

}  // namespace

ExitCode dispatch(const std::vector<CommandRow>& table, const std::string& version,
                  std::vector<std::string> arguments) {
  CLI::App root("A conformance gate for LLM workflow engines.", "conform");
  root.set_version_flag("--version", "conform " + version);
  root.require_subcommand(0, 1);
  root.get_formatter()->enable_footer_formatting(false);
  const std::vector<BoundCommand> commands = bind_commands(root, table);
  root.footer(
      "To check a program's traces:\n  conform check -- python app.py\n"
      "To test an engine:\n  conform run spec/ --adapter ./my-adapter\n"
      "For a command's options and an example:\n  conform COMMAND --help");
  std::string configuration;
  for (const BoundCommand& bound : commands) {
    bound.parser->add_option("--config", configuration, "Read defaults here, not conform.toml")
        ->type_name("FILE");
  }
  take_trailing(arguments, commands);
  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  std::ranges::reverse(arguments);
  FirstFault fault;
  try {
    root.parse(arguments);
  } catch (const CLI::Success& request) {
    root.exit(request);
    return gate_passes;
  } catch (const CLI::ParseError& error) {
    fault.message = usage_fault(root, error) + "\n" + usage_advice(root);
  }
  const auto chosen = std::ranges::find_if(
      commands, [](const BoundCommand& bound) { return bound.parser->parsed(); });
  if (chosen == commands.end()) {
    if (!fault.message.empty()) {
      throw std::runtime_error(fault.message);
    }
    std::cerr << root.help();
    return nothing_judged;
  }
  // CLI11 stops at a fault, and leaves the other options unset.
  for (CLI::Option* option : chosen->parser->get_options()) {
    if (option->count() > 0 && !option->get_callback_run()) {
      fault.attempt("", [&] { option->run_callback(); });
    }
  }
  if (!configuration.empty() || std::filesystem::exists(default_configuration)) {
    apply_configuration(configuration.empty() ? default_configuration : configuration, commands,
                        *chosen, fault);
  }
  if (chosen->command.prepare) {
    fault.attempt("", chosen->command.prepare);
  }
  if (!fault.message.empty()) {
    throw std::runtime_error(fault.message);
  }
  return chosen->command.execute();
}

}  // namespace conform::cli
