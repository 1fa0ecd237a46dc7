#pragma once

#include "core/es/seq_no_pager.h"

namespace trawl::be {

using es::SeqNoPager;

}  // namespace trawl::be
