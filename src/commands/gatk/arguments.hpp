#pragma once
// GATK HaplotypeCaller's command line, as that of `plait call`.

#include <span>
#include <string>
#include <vector>

namespace plait::gatk {

struct Translation {
  std::vector<std::string> arguments;  ///< from the subcommand on
  std::vector<std::string> notes;      ///< on options that cannot change the calls
  std::vector<std::string> warnings;   ///< on those that change GATK's calls in another way than plait's
  std::string log_level = "info";
  bool asks_for_help = false;
};

/// Whether the words after the program's name call for HaplotypeCaller.
bool is_haplotype_caller(std::span<const std::string> words);

/// Throws for any option that it does not know.
Translation translate(std::span<const std::string> words);

/// Each option, and what it becomes.
std::string help();

}  // namespace plait::gatk
