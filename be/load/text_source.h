#pragma once

#include "be/load/text_feed.h"

namespace trawl::be {

// The records of the chunks that it takes from the feed, with each field as a string.
std::unique_ptr<Source> MakeTextSource(load::TextScan scan, std::shared_ptr<TextFeed> feed);

}  // namespace trawl::be
