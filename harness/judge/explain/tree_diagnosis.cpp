#include <algorithm>
#include <deque>
#include <unordered_map>

#include "harness/judge/explain/diagnosis.hpp"
#include "harness/telemetry/span.hpp"

namespace conform::judge {
namespace {

using Mark = TreeLine::Mark;
using Sides = TreeLine::Sides;

/// The part of a tree entry that lists its children, or nullptr.
const Pattern* child_list(const Pattern& entry) {
  const auto found = std::ranges::find_if(entry.parts, [](const Pattern& part) {
    return !part.tree.empty() &&
           (part.kind == Pattern::Kind::unordered || part.kind == Pattern::Kind::includes);
  });
  return found != entry.parts.end() ? &*found : nullptr;
}

/// The tool that a span calls, unless its name says so already.
std::string tool_of(const Json& span) {
  for (const auto& [key, value] : members_of(member(span, "attributes"))) {
    if (key.ends_with("tool.name") &&
        text_member(span, "name").find(text_in(value)) == std::string::npos) {
      return std::string(text_in(value));
    }
  }
  return "";
}

/// What tells a span or observation from siblings of its name.
std::string distinction(const Json& holder) {
  const Json& index = holder.contains("attributes")
                          ? member(member(holder, "attributes"), "openarmature.node.fan_out_index")
                          : member(member(holder, "metadata"), "fan_out_index");
  if (const std::string tool = tool_of(holder); !tool.empty()) {
    return " [" + tool + "]";
  }
  return index.is_number() ? " [" + json_text(index) + "]" : "";
}

/// A node of either tree: an observed item, or one use of an entry, as an entry with `count` has
/// several. Each tree has a top without a parent, whose children are the roots.
struct Vertex : Couple {
  Vertex* parent = nullptr;
  std::string name;
  std::vector<Vertex*> children;
  /// Its counterpart in the other tree.
  Vertex* partner = nullptr;
  /// Of an entry.
  Path path;
  /// An entry whose partner is under another parent.
  bool moved = false;
  /// An item that is left over from a complete list of children.
  bool unlisted = false;
  /// An item with a field that differs.
  bool changed = false;

  [[nodiscard]] std::string label() const {
    return item != nullptr ? name + distinction(*item) : name;
  }
};

class TreeComparison {
 public:
  TreeComparison(Diagnosis& diagnosis, const Pattern& roots, const Json& items, const Path& path)
      : diagnosis_(diagnosis), roots_(roots), top_{.path = path} {
    add_found(found_top_, items);
    top_.partner = &found_top_;
    found_top_.partner = &top_;
    couple_children(top_, roots, items);
    while (!open_.empty()) {
      settle(std::exchange(open_, {}));
    }
  }

  void report() {
    report_written(top_);
    report_unlisted(found_top_, top_.path);
    TreeDrawing& drawing = diagnosis_.judgement.trees.emplace_back(text_of(top_.path));
    draw_observed(found_top_, Sides::both, Mark::same, 0, drawing.lines);
  }

 private:
  void add_found(Vertex& parent, const Json& items) {
    for (const Json& item : items) {
      Vertex& found = found_.emplace_back(
          Vertex{{.item = &item}, &parent, text_member(item, "name", "(no name)")});
      found_of_[&item] = &found;
      ++uses_of_name_[found.name];
      parent.children.push_back(&found);
      add_found(found, member(item, "children"));
    }
  }

  void couple_children(Vertex& parent, const Pattern& list, const Json& items) {
    NumberedNames names;
    for (const Couple& couple : diagnosis_.closeness.couples(list, items)) {
      if (couple.entry == nullptr) {
        found_of_.at(couple.item)->unlisted = list.kind == Pattern::Kind::unordered;
        continue;
      }

      Vertex& written =
          written_.emplace_back(Vertex{couple, &parent, entry_name(*couple.entry->node)});
      written.path = below(parent.path, names.next(written.name));
      parent.children.push_back(&written);
    }
    for (Vertex* written : parent.children) {
      written->item != nullptr ? join(*written) : open_.push_back(written);
    }
  }

  /// Makes partners of an entry and its item, and goes on below them.
  void join(Vertex& written) {
    written.partner = found_of_.at(written.item);
    written.partner->partner = &written;
    if (const Pattern* list = child_list(*written.entry)) {
      const Json& all = member(*written.item, "children");
      const bool some_taken = std::ranges::any_of(written.partner->children, &Vertex::partner);
      couple_children(written, *list, some_taken ? remaining_children(*written.partner) : all);
    }
  }

  /// A copy of the children that have no partner yet, each standing for its original.
  const Json& remaining_children(const Vertex& parent) {
    Json& copies = diagnosis_.copies.emplace_back(Json::array());
    std::vector<Vertex*> originals;
    for (Vertex* child : parent.children) {
      if (child->partner == nullptr) {
        copies.push_back(*child->item);
        originals.push_back(child);
      }
    }
    for (std::size_t index = 0; index < originals.size(); ++index) {
      stand_for(copies[index], *originals[index]);
    }
    return copies;
  }

  void stand_for(const Json& copy, Vertex& original) {
    found_of_[&copy] = &original;
    for (std::size_t index = 0; index < original.children.size(); ++index) {
      stand_for(copy["children"][index], *original.children[index]);
    }
  }

  /// Looks for each open entry elsewhere in the tree, and then for a sibling that was renamed. The
  /// children of an entry that stays missing are looked for in the next round.
  void settle(const std::vector<Vertex*>& open) {
    std::vector<const Json*> free;
    for (const Vertex& found : found_) {
      if (found.partner == nullptr) {
        free.push_back(found.item);
      }
    }
    diagnosis_.closeness.couple_closest({open.begin(), open.end()}, free);
    for (Vertex* written : open) {
      if (written->item != nullptr && found_of_.at(written->item)->partner == nullptr) {
        written->moved = true;
        join(*written);
      }
    }
    for (Vertex* written : open) {
      if (written->partner == nullptr) {
        settle_missing(*written);
      }
    }
  }

  void settle_missing(Vertex& written) {
    static const Json no_items = Json::array();
    if (const Vertex* renamed = renamed_sibling(written)) {
      written.item = renamed->item;
      join(written);
    } else if (const Pattern* list = child_list(*written.entry)) {
      couple_children(written, *list, no_items);
    }
  }

  /// The one item left over beside the one missing entry, unless it is a child of that entry.
  const Vertex* renamed_sibling(const Vertex& written) {
    const Vertex* parent = written.parent->partner;
    const auto left_over = [](const Vertex* one) {
      return one->unlisted && one->partner == nullptr;
    };
    diagnosis_.matcher.spend(written.parent->children.size());
    if (parent == nullptr || std::ranges::count_if(parent->children, left_over) != 1 ||
        std::ranges::count(written.parent->children, nullptr, &Vertex::partner) != 1) {
      return nullptr;
    }
    const Vertex* found = *std::ranges::find_if(parent->children, left_over);
    const Pattern* list = child_list(*written.entry);
    const bool is_child =
        list != nullptr && std::ranges::any_of(list->parts, [&](const Pattern& entry) {
          return diagnosis_.closeness.same_name(entry, *found->item);
        });
    return is_child ? nullptr : found;
  }

  /// Names the file and trace of an observed item in the latest mismatches, if it has a `source`.
  void locate(const Json* item, std::size_t latest = 1) {
    if (item != nullptr && item->contains("source")) {
      for (Mismatch& mismatch : std::span(diagnosis_.judgement.mismatches).last(latest)) {
        mismatch.source = text_member(*item, "source");
        mismatch.trace_id = text_member(*item, "trace_id");
      }
    }
  }

  /// Where the children of a vertex are. If other spans have its name, its ancestors are named too.
  Side place_of(const Vertex& vertex) {
    Side place(vertex.parent == nullptr ? Side::Form::top : Side::Form::under, {}, vertex.name);
    if (vertex.parent != nullptr && uses_of_name_[vertex.name] > 1) {
      place.lineage = vertex.label();
      for (const Vertex* above = vertex.parent; above->parent != nullptr; above = above->parent) {
        place.lineage.insert(0, above->label() + "/");
      }
    }
    return place;
  }

  void report_place(Mismatch::Kind kind, const Pattern& pattern, const Path& path,
                    const Vertex& subject, Side expected, Side observed) {
    Mismatch& mismatch =
        diagnosis_.report(kind, pattern, path, std::move(expected), std::move(observed));
    mismatch.noun = roots_.tree;
    const std::string tool = subject.item != nullptr ? tool_of(*subject.item) : "";
    mismatch.subject = tool.empty() ? subject.name : subject.label();
  }

  void report_written(const Vertex& parent) {
    for (const Vertex* written : parent.children) {
      if (written->partner != nullptr) {
        report_partners(*written);
      } else if (parent.partner != nullptr) {
        report_place(Mismatch::Kind::missing, *written->entry, written->path, *written,
                     place_of(parent), {});
        locate(parent.partner->item);
      }
      report_written(*written);
    }
  }

  void report_partners(const Vertex& written) {
    const Pattern& entry = *written.entry;
    Vertex& found = *written.partner;
    if (written.moved) {
      report_place(Mismatch::Kind::moved, entry, written.path, found, place_of(*written.parent),
                   place_of(*found.parent));
      locate(found.item);
    }
    const std::size_t before = diagnosis_.judgement.mismatches.size();
    const Pattern* list = child_list(entry);
    for (const Pattern& part : entry.parts) {
      // The order of the children means something only once they are all there.
      const bool premature = part.kind == Pattern::Kind::start_order &&
                             !diagnosis_.matcher.holds(*list, {&member(*written.item, "children")});
      if (&part != list && !premature) {
        diagnosis_.explain(part, diagnosis_.observation.read(part, *written.item),
                           below(written.path, part.key));
      }
    }
    locate(found.item, diagnosis_.judgement.mismatches.size() - before);
    found.changed = diagnosis_.judgement.mismatches.size() > before;
    if (const Json& dropped = member(*written.item, "dropped_attributes");
        found.changed && dropped > 0) {
      diagnosis_.judgement.mismatches.back().dropped_attributes = dropped;
    }
  }

  /// A descendant that has a partner is left out, since it is reported as moved.
  static void add_unlisted_below(const Vertex& parent, const std::string& above, Json& paths) {
    for (const Vertex* found : parent.children) {
      if (found->partner == nullptr) {
        paths.push_back(above + found->name);
        add_unlisted_below(*found, above + found->name + "/", paths);
      }
    }
  }

  void report_unlisted(const Vertex& parent, const Path& path) {
    NumberedNames names;
    for (const Vertex* found : parent.children) {
      if (found->partner != nullptr) {
        report_unlisted(*found, found->partner->path);
        continue;
      }
      const Path where = below(path, names.next(found->name, PathStep::Form::extra));
      if (found->unlisted) {
        const Pattern* entry = parent.partner->entry;
        Side observed = place_of(parent);
        observed.value = Json::array();
        add_unlisted_below(*found, "", observed.value);
        std::sort(observed.value.begin(), observed.value.end());
        report_place(Mismatch::Kind::extra, entry != nullptr ? *child_list(*entry) : roots_, where,
                     *found, {}, std::move(observed));
        locate(found->item);
      }
      report_unlisted(*found, where);
    }
  }

  /// Draws what is below an item whose own line has these sides and this mark. A child is on the
  /// expected side too only if it is in its place, and so is every ancestor.
  static void draw_observed(const Vertex& parent, Sides sides, Mark mark, int depth,
                            std::vector<TreeLine>& lines) {
    for (const Vertex* found : parent.children) {
      TreeLine line{depth, found->label(), Mark::same, 0, Sides::observed};
      if (const Vertex* written = found->partner) {
        line.mark = written->moved ? Mark::moved : mark_of_fields(*found);
        line.line = written->entry->node->position.line;
        line.sides = written->moved ? Sides::observed : sides;
        line.written =
            line.sides == Sides::both && written->name != line.label ? written->name : "";
      } else if (found->unlisted || mark == Mark::extra) {
        line.mark = Mark::extra;
      }
      lines.push_back(line);
      draw_observed(*found, line.sides, line.mark, depth + 1, lines);
    }
    if (sides == Sides::both) {
      draw_expected(*parent.partner, true, depth, lines);
    }
  }

  /// Draws what is below an entry, but for the children that share a line with their partners.
  static void draw_expected(const Vertex& parent, bool shares_line, int depth,
                            std::vector<TreeLine>& lines) {
    for (const Vertex* written : parent.children) {
      Mark mark = written->moved ? Mark::expected : Mark::missing;
      if (written->partner != nullptr && !written->moved) {
        if (shares_line) {
          continue;
        }
        mark = mark_of_fields(*written->partner);
      }
      lines.push_back(
          {depth, written->name, mark, written->entry->node->position.line, Sides::expected});
      draw_expected(*written, false, depth + 1, lines);
    }
  }

  static Mark mark_of_fields(const Vertex& found) {
    return found.changed ? Mark::changed : Mark::same;
  }

  Diagnosis& diagnosis_;
  const Pattern& roots_;
  Vertex top_;
  Vertex found_top_;
  std::deque<Vertex> written_;
  std::deque<Vertex> found_;
  std::unordered_map<const Json*, Vertex*> found_of_;
  std::unordered_map<std::string, std::size_t> uses_of_name_;
  std::vector<Vertex*> open_;
};

}  // namespace

void explain_tree(Diagnosis& diagnosis, const Pattern& roots, const Json& items, const Path& path) {
  TreeComparison(diagnosis, roots, items, path).report();
}

}  // namespace conform::judge
