#pragma once

#include <span>

#include "callers/support.hpp"
#include "plait/detail/variant.hpp"

namespace plait {

/// The INFO values of a record whose samples are set. `quality` is what QD divides.
Annotations annotate(const Variant& variant, double quality, std::span<const Support> all);

}  // namespace plait
