#include "src/io/vcf/header.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "plait/error.hpp"
#include "plait/version.hpp"

namespace plait::vcf {

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

void require_vcf_names(const std::string& source, std::span<const Contig> contigs) {
  const auto breaks_a_line = [](unsigned char c) { return c <= ' ' || c == ',' || c == '<' || c == '>' || c == '"'; };
  for (const Contig& contig : contigs) {
    if (!contig.name.empty() && !contig.name.starts_with('#') && std::ranges::none_of(contig.name, breaks_a_line))
      continue;
    throw Error(Fault::kInput, source, fmt::format("the contig name '{}' cannot stand in a VCF", one_line(contig.name)),
                "Rename it, without spaces, commas, quotes, <, > or a leading #");
  }
}

std::string contig_line(const Contig& contig) {
  return fmt::format("##contig=<ID={},length={}>\n", contig.name, contig.length);
}

std::string column_titles(std::span<const std::string> samples) {
  return fmt::format("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO{}{}\n", samples.empty() ? "" : "\tFORMAT\t",
                     fmt::join(samples, "\t"));
}

std::string vcf_header_end(const VcfDescription& description) {
  std::string text = fmt::format("##source=plait {}\n##plaitCommand={}\n##reference={}\n", kVersion,
                                 one_line(description.command_line), one_line(description.reference_path));
  for (const Contig& contig : description.contigs) text += contig_line(contig);
  return text + column_titles(description.samples);
}

}  // namespace plait::vcf
