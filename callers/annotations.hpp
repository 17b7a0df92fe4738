#pragma once

#include <span>

#include "callers/support.hpp"
#include "plait/detail/variant.hpp"

namespace plait {

/// The INFO values of a record whose QUAL and samples are set.
Annotations annotate(const Variant& variant, std::span<const Support> support);

}  // namespace plait
