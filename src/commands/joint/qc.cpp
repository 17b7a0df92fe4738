#include "src/commands/joint/qc.hpp"

#include <spdlog/spdlog.h>

#include "callers/records/substitution.hpp"
#include "src/commands/joint/qc_json.hpp"
#include "src/commands/joint/qc_page.hpp"

namespace plait::joint {
namespace {

/// A DQ of 3 says that a new mutation is at least as likely as not.
constexpr int kLikelyNewMutationPhred = 3;
constexpr int kMostLoggedWarnings = 10;

using records::Substitution;

bool is_autosome(std::string_view contig) {
  constexpr std::array<std::string_view, 4> kOthers = {"X", "Y", "M", "MT"};
  if (contig.starts_with("chr")) contig.remove_prefix(3);
  return std::ranges::count(kOthers, contig) == 0;
}

/// What the calls of one record need to know of an allele, and what they tell of it.
struct AlleleUse {
  bool is_alternate = false;
  Substitution substitution = Substitution::kNone;
  int copies = 0;
  int last_carrier = -1;
};

Zygosity zygosity_of(const SampleCall& call, int references, int alternates, int distinct_alternates) {
  if (call.ploidy == 0) return Zygosity::kAbsent;
  if (call.genotype.empty()) return Zygosity::kMissing;
  if (alternates == 0) return Zygosity::kNoAlt;
  if (references > 0 || distinct_alternates > 1) return Zygosity::kHet;
  return alternates > 1 ? Zygosity::kHomAlt : Zygosity::kHemizygous;
}

/// Also counts the call's ALTs in `alleles`.
QcCall qc_call_of(const SampleCall& call, int sample, std::span<AlleleUse> alleles) {
  constexpr int kMostInTwoBits = 3;
  int references = 0;
  int alternates = 0;
  int distinct = 0;
  int transitions = 0;
  int transversions = 0;
  for (const int allele : call.genotype) {
    AlleleUse& use = alleles[allele];
    references += allele == 0 ? 1 : 0;
    if (!use.is_alternate) continue;
    ++alternates;
    ++use.copies;
    if (std::exchange(use.last_carrier, sample) == sample) continue;
    ++distinct;
    transitions += use.substitution == Substitution::kTransition ? 1 : 0;
    transversions += use.substitution == Substitution::kTransversion ? 1 : 0;
  }
  u64 depths = call.depth;
  for (const int depth : call.allele_depths) depths = mix(depths) + depth;
  QcCall result;
  result.zygosity = zygosity_of(call, references, alternates, distinct);
  result.transitions = std::min(transitions, kMostInTwoBits);
  result.transversions = std::min(transversions, kMostInTwoBits);
  result.depths = static_cast<u8>(mix(depths));
  return result;
}

bool is_biallelic_snp(std::span<const AlleleUse> alleles) {
  return std::ranges::count_if(alleles, &AlleleUse::is_alternate) == 1 &&
         std::ranges::any_of(alleles, [](const AlleleUse& use) { return use.substitution != Substitution::kNone; });
}

void count_call(QcCall call, SampleQc& sample) {
  sample.fingerprint = mix(sample.fingerprint) + call.depths;
  if (call.zygosity == Zygosity::kAbsent) return;
  ++sample.sites;
  sample.missing += call.zygosity == Zygosity::kMissing ? 1 : 0;
  sample.variants += call.has_alt() ? 1 : 0;
  sample.het += call.zygosity == Zygosity::kHet ? 1 : 0;
  sample.hom_alt += call.zygosity == Zygosity::kHomAlt ? 1 : 0;
  sample.transitions += call.transitions;
  sample.transversions += call.transversions;
}

}  // namespace

QcSite qc_site_of(const Variant& record, const std::string& contig) {
  QcSite site;
  if (!record.passes()) return site;
  std::vector<AlleleUse> alleles;
  alleles.reserve(record.alleles.size());
  for (int allele = 0; allele < size_of(record.alleles); ++allele)
    alleles.push_back({record.is_alternate(allele), records::substitution_of(record, allele)});
  const auto is_plain = [&](int allele) { return allele == 0 || alleles[allele].is_alternate; };
  site.calls.reserve(record.samples.size());
  for (int sample = 0; sample < size_of(record.samples); ++sample) {
    const SampleCall& call = record.samples[sample];
    QcCall& counted = site.calls.emplace_back(qc_call_of(call, sample, alleles));
    counted.is_confident =
        call.quality >= kConfidentGq && call.genotype.size() == 2 && std::ranges::all_of(call.genotype, is_plain);
    if (call.breaks_mendel) site.mendelian_errors.push_back(sample);
    if (call.de_novo_quality >= kLikelyNewMutationPhred) site.new_mutations.push_back(sample);
  }
  for (const AlleleUse& use : alleles) {
    if (use.copies == 1) site.singletons.push_back(use.last_carrier);
  }
  if (is_autosome(contig) && is_biallelic_snp(alleles)) site.marker = {record.contig, record.pos};
  return site;
}

std::vector<std::string> qc_paths(const std::string& prefix) {
  return {prefix + ".html", prefix + ".json", prefix + ".samples_mqc.json", prefix + ".pairs_mqc.json"};
}

QcReport::QcReport(const std::string& prefix, std::span<const std::string> samples, const options::Pedigree& pedigree)
    : ancestry_(pedigree, samples), markers_(size_of(samples)) {
  for (const std::string& path : qc_paths(prefix)) files_.emplace_back(path);
  results_.has_pedigree = !pedigree.people.empty();
  for (int sample = 0; sample < size_of(samples); ++sample) {
    results_.samples.emplace_back().name = as_utf8(samples[sample]);
    const auto [father, mother] = ancestry_.parents_of(sample);
    if (father >= 0 && mother >= 0) results_.trios.push_back({sample, father, mother});
  }
}

void QcReport::add(const QcSite& site) {
  if (site.calls.empty()) return;
  ++results_.records;
  for (std::size_t sample = 0; sample < site.calls.size(); ++sample)
    count_call(site.calls[sample], results_.samples[sample]);
  for (const int sample : site.singletons) ++results_.samples[sample].singletons;
  add_to_trios(site);
  if (site.marker) add_marker(site, *site.marker);
}

void QcReport::add_marker(const QcSite& site, MarkerPlace place) {
  std::vector<Dosage> dosages(site.calls.size(), Dosage::kUnknown);
  for (std::size_t sample = 0; sample < dosages.size(); ++sample) {
    const QcCall call = site.calls[sample];
    results_.samples[sample].snp_calls += call.zygosity >= Zygosity::kNoAlt ? 1 : 0;
    if (!call.is_confident) continue;
    ++results_.samples[sample].confident_snp_calls;
    dosages[sample] = call.has_alt() ? Dosage::kHomAlt : Dosage::kHomRef;
    if (call.zygosity == Zygosity::kHet) dosages[sample] = Dosage::kHet;
  }
  markers_.offer(place, dosages);
}

void QcReport::add_to_trios(const QcSite& site) {
  for (TrioQc& trio : results_.trios) {
    const std::array calls = {site.calls[trio.child], site.calls[trio.father], site.calls[trio.mother]};
    const bool is_error = std::ranges::binary_search(site.mendelian_errors, trio.child);
    const bool is_complete = calls[0].zygosity != Zygosity::kAbsent && std::ranges::none_of(calls, [](QcCall call) {
                               return call.zygosity == Zygosity::kMissing;
                             });
    trio.sites += is_error || (is_complete && std::ranges::any_of(calls, &QcCall::has_alt)) ? 1 : 0;
    trio.errors += is_error ? 1 : 0;
    trio.new_mutations += std::ranges::binary_search(site.new_mutations, trio.child) ? 1 : 0;
  }
}

void QcReport::write(const std::string& command_line) {
  results_.command_line = as_utf8(command_line);
  judge_cohort(markers_.take_planes(), ancestry_, results_);
  for (const QcWarning& warning : results_.warnings | std::views::take(kMostLoggedWarnings))
    spdlog::warn("{}", warning.text);
  if (results_.all_warnings > kMostLoggedWarnings)
    spdlog::warn("{} more duplicates or contradictions of the PED were found: see {}",
                 results_.all_warnings - kMostLoggedWarnings, files_[0].path());
  constexpr std::array kWriters = {qc_page, qc_json, multiqc_samples, multiqc_pairs};
  for (std::size_t index = 0; index < kWriters.size(); ++index) files_[index].write(kWriters[index](results_));
}

void QcReport::commit() {
  for (files::PendingFile& file : files_) file.commit();
}

}  // namespace plait::joint
