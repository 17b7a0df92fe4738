#pragma once
// Translates a command line of GATK's HaplotypeCaller into one of `plait call`.

#include <span>
#include <string>
#include <vector>

namespace plait::gatk {

struct Translation {
  std::vector<std::string> arguments;  ///< from the subcommand on
  std::vector<std::string> notes;      ///< on options that cannot change the calls
  std::vector<std::string> warnings;   ///< on options whose effect in plait differs from that in GATK
  std::string log_level = "info";
  bool asks_for_help = false;
};

/// Whether the words after the program's name call for HaplotypeCaller.
bool is_haplotype_caller(std::span<const std::string> words);

/// Throws for any option that it does not know.
Translation translate(std::span<const std::string> words);

/// Lists each option with its translation.
std::string help();

}  // namespace plait::gatk
