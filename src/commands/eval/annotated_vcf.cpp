#include "src/commands/eval/annotated_vcf.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <set>

#include "src/io/text/fields.hpp"

namespace plait::eval {
namespace {

constexpr const char* kFieldDefinitions =
    R"(##INFO=<ID=COMPLEX,Number=0,Type=Flag,Description="In a cluster that was too complex to search in full">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=BD,Number=1,Type=String,Description="Decision: TP, FN, FP, or UNK outside the confident regions">
##FORMAT=<ID=BK,Number=1,Type=String,Description="Kind of match: gm for the genotype, am for an allele only, lm for an unmatched call nearby">
##FORMAT=<ID=BVT,Number=1,Type=String,Description="Type: SNP, INDEL or NOCALL">
##FORMAT=<ID=BLT,Number=1,Type=String,Description="Zygosity: het, homalt, hetalt or nocall">
##FORMAT=<ID=QQ,Number=1,Type=Float,Description="The score that the curves are drawn over">
)";

constexpr int kAbsent = -1;

void append_sample(const LoadedPiece& piece, const Verdicts& verdicts, int index, std::string& text) {
  if (index == kAbsent) {
    text += "\t.:.:.:NOCALL:nocall:.";
    return;
  }
  const Item& item = piece.items[index];
  const Verdict& verdict = verdicts.of_items[index];
  const std::array<std::string_view, 3> decisions = {"TP", item.side == kTruth ? "FN" : "FP", "UNK"};
  constexpr std::array<std::string_view, 4> kMatchKinds = {".", "lm", "am", "gm"};
  text.append("\t").append(genotype_text(*item.call));
  for (const std::string_view field :
       {decisions[static_cast<int>(verdict.decision)], kMatchKinds[static_cast<int>(verdict.match_kind)],
        kTypeNames[item.traits.type()], kZygosityNames[static_cast<int>(item.traits.zygosity)]}) {
    text.append(":").append(field);
  }
  text += std::isnan(verdict.score) ? ":." : ":" + fmt::to_string(verdict.score);
}

bool have_same_alleles(const Call& a, const Call& b) {
  return a.lengths == b.lengths && std::equal(a.text, a.text + a.lengths[0] + a.lengths[1] + a.lengths[2], b.text);
}

}  // namespace

AnnotatedVcf::AnnotatedVcf(const CallSet& query) : filters_(query.filters) {
  for (std::string& filter : filters_) {
    std::ranges::replace_if(
        filter, [](char c) { return c <= ' ' || std::string_view("<>,=\"\\").find(c) != std::string::npos; }, '_');
  }
}

std::string AnnotatedVcf::header(vcf::VcfDescription description) const {
  std::set<std::string_view> names;
  for (std::string_view filter : filters_) {
    while (!filter.empty()) names.insert(text::take_field(filter, ';'));
  }
  std::string text = vcf::kVcfHeaderStart;
  for (const std::string_view name : names) {
    if (!name.empty() && name != "PASS") text += fmt::format("##FILTER=<ID={},Description=\"From the query\">\n", name);
  }
  const std::array<std::string, 2> samples = {"TRUTH", "QUERY"};
  description.samples = samples;
  return text + kFieldDefinitions + vcf::vcf_header_end(description);
}

vcf::PackedVcf AnnotatedVcf::pack(const LoadedPiece& piece, const Verdicts& verdicts, const Contig& contig) const {
  const std::vector<Item>& items = piece.items;
  std::vector<bool> done(items.size());
  for (std::size_t index = 0; index < items.size(); ++index)
    done[index] = verdicts.of_items[index].decision == Decision::kLeftOut;
  const auto query_twin_of = [&](int truth) {
    for (int other = truth + 1; other < size_of(items) && items[other].call->pos == items[truth].call->pos; ++other) {
      if (items[other].side == kQuery && !done[other] && have_same_alleles(*items[other].call, *items[truth].call)) {
        return other;
      }
    }
    return kAbsent;
  };
  vcf::VcfPacker packer({.compressed = true});
  packer.set_contig(contig.name);
  for (int index = 0; index < size_of(items); ++index) {
    if (done[index]) continue;
    const Call& call = *items[index].call;
    const int truth = items[index].side == kTruth ? index : kAbsent;
    const int query = truth == kAbsent ? index : query_twin_of(index);
    const float quality = query == kAbsent ? NAN : items[query].call->quality;
    if (query != kAbsent) done[query] = true;
    std::string text = fmt::format("{}\t{}\t.\t{}\t{}\t{}\t{}\t{}\tGT:BD:BK:BVT:BLT:QQ", contig.name, call.pos + 1,
                                   call.allele(0), alt_text(call), std::isnan(quality) ? "." : fmt::to_string(quality),
                                   query == kAbsent ? std::string_view(".") : filters_[items[query].call->filter],
                                   verdicts.of_items[index].too_complex ? "COMPLEX" : ".");
    append_sample(piece, verdicts, truth, text);
    append_sample(piece, verdicts, query, text);
    packer.add_encoded(text + '\n', call.ref_range());
  }
  return packer.take();
}

}  // namespace plait::eval
