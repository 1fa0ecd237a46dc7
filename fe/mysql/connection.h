#pragma once

#include "core/base/address.h"
#include "fe/session/services.h"

namespace trawl::fe::mysql {

// Speaks with one client until it leaves, or the socket is shut down.
void ServeConnection(int socket, const Address& client, const Services& services);

// Turns a client away.
void RefuseConnection(int socket, const Error& reason);

}  // namespace trawl::fe::mysql
