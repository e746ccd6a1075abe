#include "harness/evidence/unused_replies.hpp"

#include <set>
#include <string_view>
#include <utility>

namespace conform {

std::vector<std::string> unused_replies(const MockScript& script, const Evidence& evidence) {
  std::set<std::pair<std::string_view, std::size_t>> used;
  for (const ActionEvidence& action : evidence.actions) {
    for (const Exchange& request : action.traffic.requests) {
      if (request.reply_index) {
        used.emplace(request.provider, *request.reply_index);
      }
    }
  }
  std::vector<std::string> places;
  for (const MockProvider& mock : script) {
    for (std::size_t index = 0; index < mock.replies.size(); ++index) {
      const MockReply& reply = mock.replies[index];
      // One that only takes whatever is left need take nothing.
      const bool takes_the_rest = reply.reusable && reply.when.mentions.empty() && index > 0;
      if (!used.contains({mock.name, index}) && !takes_the_rest && !reply.place.empty()) {
        places.push_back(reply.place);
      }
    }
  }
  return places;
}

}  // namespace conform
