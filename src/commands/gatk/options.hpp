#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::gatk {

/// An option of HaplotypeCaller, and the options of `plait call` that stand for it.
struct Option {
  enum class Kind : u8 {
    kValue,   ///< `becomes`, and then the value
    kSwitch,  ///< `becomes`, unless followed by false
    kChoice,  ///< what `choices` has for the value
  };

  std::string_view names;  ///< separated by spaces
  Kind kind = Kind::kValue;
  // NOLINTBEGIN(readability-redundant-member-init): they let the table leave members out
  std::string_view becomes{};  ///< separated by spaces; empty for an option without effect
  std::vector<std::pair<std::string_view, std::string_view>> choices{};
  std::string_view note{};
  std::string_view warning{};
  // NOLINTEND(readability-redundant-member-init)
};

/// Marks a translation in which the output is a gVCF.
inline constexpr std::string_view kAsGvcf = "--gvcf";
inline constexpr std::string_view kArgumentsFile = "--arguments_file";
/// The options that name annotations, which are translated together at the end.
inline constexpr std::string_view kAddAnnotation = "-A --annotation";
inline constexpr std::string_view kExcludeAnnotation = "-AX --annotations-to-exclude";

std::span<const Option> all_options();

}  // namespace plait::gatk
