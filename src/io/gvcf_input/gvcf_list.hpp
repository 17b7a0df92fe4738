#pragma once

#include <span>
#include <string>
#include <vector>

namespace plait::gvcf_input {

struct ListedGvcf {
  std::string path;
  std::string sample;  ///< a new name for its one sample, or empty
  std::string index;   ///< empty if it lies beside the file
};

/// Each argument is a gVCF, a list of one path a line, or GATK's sample-name map: a name, a path and perhaps an index.
std::vector<ListedGvcf> list_gvcfs(std::span<const std::string> arguments);

}  // namespace plait::gvcf_input
