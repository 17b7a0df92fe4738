#pragma once

#include <array>
#include <string_view>

#include "plait/detail/base/portable.hpp"

namespace plait::model {

/// The parts of the model that --without can switch off, to measure what each is worth.
enum class Part : u8 { kRepeats, kFit, kMappingQuality, kForeignReads, kSharedErrors, kPcrDuplicates };
inline constexpr std::array<std::string_view, 6> kPartNames = {"repeats",       "fit",       "mapping-quality",
                                                               "foreign-reads", "artefacts", "copies"};

class ModelParts {
 public:
  [[nodiscard]] PLAIT_HD bool has(Part part) const { return !has_bit(off_, static_cast<int>(part)); }
  void switch_off(Part part) { off_ |= bit(static_cast<int>(part)); }

 private:
  u64 off_ = 0;
};

}  // namespace plait::model
