#pragma once

#include "fe/session/session_state.h"

namespace trawl::wire {
class SessionImage;
}

namespace trawl::fe {

// A session as it goes to the leader with a statement, and comes back. Its id stays behind.
void WriteImage(const SessionState& session, wire::SessionImage& image);
void ReadImage(const wire::SessionImage& image, SessionState& session);

}  // namespace trawl::fe
