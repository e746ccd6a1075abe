#pragma once

namespace conform {

/// Whether bytes that were sent on a loopback connection still wait for the program at its other
/// end to read them. False if the kernel does not say.
bool peer_has_unread_bytes(int socket);

}  // namespace conform
