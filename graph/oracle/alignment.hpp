#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plait/detail/types/event.hpp"

namespace plait::graph::oracle {

struct PlacedEvent {
  Event event;
  int haplotype_pos = 0;
};

/// The events of the cheapest alignment, from right to left; nothing if the part that differs is too large to align.
std::optional<std::vector<PlacedEvent>> align(const std::string& ref, const std::string& haplotype);

}  // namespace plait::graph::oracle
