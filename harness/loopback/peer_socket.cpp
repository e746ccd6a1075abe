#include "harness/loopback/peer_socket.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "harness/process/descriptor.hpp"

namespace conform {

// It asks what `ss` asks, about the one socket that has this one's addresses the other way round.
bool peer_has_unread_bytes(int socket) {
  thread_local const Descriptor kernel(
      ::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG));
  sockaddr_in own{};
  sockaddr_in peer{};
  socklen_t size = sizeof own;
  if (getsockname(socket, reinterpret_cast<sockaddr*>(&own), &size) != 0 ||
      getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) != 0) {
    return false;
  }
  const struct {
    nlmsghdr head;
    inet_diag_req_v2 body;
  } question{.head = {.nlmsg_len = sizeof question,
                      .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                      .nlmsg_flags = NLM_F_REQUEST},
             .body = {.sdiag_family = AF_INET,
                      .sdiag_protocol = IPPROTO_TCP,
                      .idiag_states = ~0U,
                      .id = {.idiag_sport = peer.sin_port,
                             .idiag_dport = own.sin_port,
                             .idiag_src = {peer.sin_addr.s_addr},
                             .idiag_dst = {own.sin_addr.s_addr},
                             .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  struct {
    nlmsghdr head;
    inet_diag_msg body;
  } answer{};
  return send(kernel.number(), &question, sizeof question, 0) > 0 &&
         recv(kernel.number(), &answer, sizeof answer, 0) > 0 &&
         answer.head.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.body.idiag_rqueue > 0;
}

}  // namespace conform
