#include "callers/cohort/sample_evidence.hpp"

#include <numeric>

#include "callers/gvcf/ref_confidence.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::cohort {
namespace {

/// kLeastLikelihood as a Phred value.
constexpr int kMaxPhred = 300;
/// A call that has no ALT, though its PLs and the prior favour one by this much more, has met an artefact.
constexpr double kUnexplainedEvidence = 10;
/// QUAL has two decimals, so it cannot show longer odds than this against a variant.
constexpr double kMaxOddsFromQual = 30;
constexpr int kNone = std::numeric_limits<int>::max();

double phred(double probability) { return -10 * std::log10(probability); }

/// The Phred odds in favour of something whose Phred probability of being wrong is `quality`.
double odds_of(double quality) { return quality - phred(1 - probability_of(quality)); }

float likelihood_of(double phreds) {
  static const auto table = [] {
    std::array<float, kMaxPhred + 1> values{};
    for (int whole = 0; whole <= kMaxPhred; ++whole) values[whole] = static_cast<float>(probability_of(whole));
    return values;
  }();
  const int whole = static_cast<int>(std::min<double>(phreds, kMaxPhred));
  return whole == phreds || whole == kMaxPhred ? table[whole] : static_cast<float>(probability_of(phreds));
}

bool deletes(const Variant& record, int allele, int pos) {
  if (!record.is_alternate(allele)) return false;
  const auto [ref, alt] = minimal_allele(record.alleles[0], record.alleles[allele]);
  return Range{record.pos + size_of(alt), record.pos + size_of(ref)}.contains(pos);
}

/// Whether the sample has an allele that starts earlier and replaces the base at `pos`, as an MNP does.
bool replaces(const Variant& record, int pos) {
  const std::size_t offset = pos - record.pos;
  return std::ranges::any_of(likeliest_genotype(record), [&](int allele) {
    const auto [ref, alt] = minimal_allele(record.alleles[0], record.alleles[allele]);
    return record.is_alternate(allele) && offset < std::min(ref.size(), alt.size()) && alt[offset] != ref[offset];
  });
}

/// A record at `pos` comes first, then a deletion over it that the sample has, then its block, then any other record.
/// Returns whether the base is replaced by an allele that starts earlier.
bool choose_record(const SampleGvcf& gvcf, int pos, SampleEvidence& sample) {
  bool is_deleted = false;
  bool is_replaced = false;
  for (auto record = std::ranges::upper_bound(gvcf.records, pos, {}, &Variant::pos); record != gvcf.records.begin();) {
    --record;
    if (record->pos == pos) {
      if (record->is_rejected()) sample.rejection = &*record;
      if (sample.record == nullptr || !record->is_rejected()) sample.record = &*record;
    } else if (sample.starts_at(pos) || is_deleted ||
               (pos - record->pos > kCellHalo && !sample.block->likelihoods.empty())) {
      break;
    } else if (record->end() > pos) {
      is_replaced = is_replaced || replaces(*record, pos);
      is_deleted = deleted_copies(*record, likeliest_genotype(*record), pos) > 0;
      if (is_deleted || (sample.record == nullptr && sample.block->likelihoods.empty())) sample.record = &*record;
    }
  }
  return is_replaced;
}

/// The record's GT over the site's alleles, ascending. Rejected alleles count as REF.
Alleles genotype_at(const CohortSite& site, const Variant& record) {
  Alleles genotype;
  for (const int allele : record.samples[0].genotype) {
    const bool counts = record.is_alternate(allele) && !record.is_rejected();
    genotype.push_back(counts ? std::max(0, site.index_of(record, allele)) : 0);
  }
  std::ranges::sort(genotype);
  return genotype;
}

}  // namespace

std::vector<int> likeliest_genotype(const Variant& record) {
  const SampleCall& call = record.samples[0];
  if (record.is_rejected()) return {};
  return call.genotype.empty() ? best_by_likelihood(call, size_of(record.alleles)) : call.genotype;
}

int deleted_copies(const Variant& record, std::span<const int> genotype, int pos) {
  return static_cast<int>(std::ranges::count_if(genotype, [&](int allele) { return deletes(record, allele, pos); }));
}

std::pair<int, int> SampleEvidence::own_copies(int pos) const {
  std::pair copies(0, 0);
  for (const int allele : starts_at(pos) ? likeliest_genotype(*record) : std::vector<int>()) {
    copies.first += record->is_alternate(allele) ? 1 : 0;
    copies.second += record->alleles[allele] == kSpanningDeletion ? 1 : 0;
  }
  return copies;
}

Genotypes::Genotypes(int alleles, int ploidy) : ploidy_(ploidy) {
  each_multiset(alleles, ploidy, [&](std::span<const int> members) {
    members_.insert(members_.end(), members.begin(), members.end());
    double& orderings = orderings_.emplace_back(1);
    for (int copy = 0, run = 0; copy < ploidy; ++copy) {
      run = copy > 0 && members[copy] == members[copy - 1] ? run + 1 : 1;
      orderings *= (copy + 1.0) / run;
    }
  });
}

void CopyLikelihoods::add(std::span<const double> by_copies) {
  const double scale = 1 / std::ranges::max(by_copies);
  for (const double value : by_copies) values_.push_back(std::max(static_cast<float>(value * scale), kLeastLikelihood));
  starts_.push_back(values_.size());
}

SiteEvidence::SiteEvidence(const CohortSite& site, int index, std::span<const SampleGvcf> samples)
    : site_(&site), has_only_snps_(site.has_only_snps()), samples_(samples.size()), reference_phreds_(samples.size()) {
  std::vector<int> all(site.alleles.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> pls;
  std::vector<double> phreds;
  for (std::size_t number = 0; number < samples.size(); ++number) {
    SampleEvidence& sample = samples_[number];
    find_source(samples[number], index, sample);
    if (!sample.has_data) continue;
    find_pls(sample, all, pls);
    if (pls.size() > 1 && std::ranges::min(pls) == std::ranges::max(pls))
      sample.has_data = sample.record != nullptr && sample.record->samples[0].depth > 0 &&
                        !sample.record->samples[0].genotype.empty();
    phreds.assign(pls.begin(), pls.end());
    if (sample.has_data && sample.starts_at(site.range.begin) && samples[number].has_own_calls)
      follow_own_call(sample, phreds);
    if (!sample.has_data) continue;
    const double best = std::ranges::min(phreds);
    sample.first_likelihood = likelihoods_.size();
    reference_phreds_[number] = phreds[0] - best;
    for (const double value : phreds) likelihoods_.push_back(likelihood_of(value - best));
  }
}

const Genotypes& SiteEvidence::genotypes(int ploidy) const {
  if (!genotypes_[ploidy]) genotypes_[ploidy] = std::make_unique<Genotypes>(size_of(site_->alleles), ploidy);
  return *genotypes_[ploidy];
}

std::span<const float> SiteEvidence::likelihoods(int sample) const {
  const SampleEvidence& one = samples_[sample];
  return std::span(likelihoods_).subspan(one.first_likelihood, genotypes(one.ploidy).count());
}

void SiteEvidence::find_source(const SampleGvcf& gvcf, int index, SampleEvidence& sample) const {
  const int pos = site_->range.begin;
  sample.block = &gvcf.blocks[index];
  const bool is_replaced = choose_record(gvcf, pos, sample);
  if (sample.record == nullptr) {
    sample.ploidy = sample.block->ploidy;
    sample.has_data = !sample.block->likelihoods.empty();
    sample.doubt = sample.block->is_unresolved ? 1 : 0;
  } else {
    sample.ploidy = sample.record->samples[0].ploidy;
    sample.has_data = !sample.record->samples[0].likelihoods.empty();
  }
  sample.has_data = sample.has_data && !is_replaced && sample.ploidy > 0 &&
                    multisets_fit(size_of(site_->alleles), sample.ploidy, kMaxGenotypes);
  if (sample.has_data && sample.starts_at(pos) && site_->cut_alleles > 0) {
    sample.has_data = std::ranges::none_of(likeliest_genotype(*sample.record), [&](int allele) {
      return sample.record->is_alternate(allele) && site_->index_of(*sample.record, allele) < 0;
    });
  }
}

Alleles SiteEvidence::columns_of(const Variant& record, std::span<const int> listed) const {
  const auto column_of = [&](int allele, int otherwise) {
    const auto found = std::ranges::find(listed, allele);
    return found == listed.end() ? otherwise : static_cast<int>(found - listed.begin());
  };
  const int pos = site_->range.begin;
  Alleles columns(record.alleles.size(), 0);
  for (int allele = 1; allele + 1 < size_of(columns); ++allele) {
    if (record.pos == pos ? !record.is_alternate(allele) : deletes(record, allele, pos)) {
      columns[allele] = column_of(kSpanned, 0);
    } else if (record.pos == pos) {
      columns[allele] = column_of(site_->index_of(record, allele), -1);
    }
  }
  columns.back() = size_of(listed);
  return columns;
}

// Several of a record's alleles may count for one listed allele, and then the best of their genotypes does.
void SiteEvidence::find_pls(const SampleEvidence& sample, std::span<const int> listed, std::vector<int>& pls) const {
  if (sample.record == nullptr) {
    find_block_pls(*sample.block, listed, pls);
    return;
  }
  const SampleCall& call = sample.record->samples[0];
  const Alleles columns = columns_of(*sample.record, listed);
  // The record's alleles that count are numbered again from 0, with <NON_REF> last.
  Alleles own(columns);
  std::ranges::sort(own);
  own.erase(std::ranges::unique(own).begin(), own.end());
  if (own.front() < 0) own.erase(own.begin());
  const auto own_index = [&](int column) {
    return static_cast<int>(std::min(std::ranges::find(own, column), own.end() - 1) - own.begin());
  };
  Alleles names(columns.size());
  std::ranges::transform(columns, names.begin(), own_index);
  boost::container::small_vector<int, 16> own_pls(multiset_count(size_of(own), call.ploidy), kNone);
  Alleles genotype(call.ploidy, 0);
  for (const int pl : call.likelihoods) {
    if (std::ranges::all_of(genotype, [&](int allele) { return columns[allele] >= 0; })) {
      int& best = own_pls[remapped_index(as_span(genotype), as_span(names))];
      best = std::min(best, pl);
    }
    next_multiset(as_span(genotype), size_of(columns));
  }
  names.resize(listed.size());
  for (int column = 0; column < size_of(listed); ++column) names[column] = own_index(column);
  pls.clear();
  std::ranges::fill(genotype, 0);
  for (bool more = true; more; more = next_multiset(as_span(genotype), size_of(listed)))
    pls.push_back(own_pls[remapped_index(as_span(genotype), as_span(names))]);
}

void SiteEvidence::find_block_pls(const RefCall& block, std::span<const int> listed, std::vector<int>& pls) const {
  Alleles by_copies(block.likelihoods.begin(), block.likelihoods.end());
  if (block.evidence) {
    const RefConfidenceCounts counts = gvcf::counts_for_allele(*block.evidence, block.depth, has_only_snps_);
    for (int copies = 1; copies <= block.ploidy; ++copies)
      by_copies[copies] = gvcf::RefConfidence::of(block.ploidy).phred(counts, copies);
  }
  if (listed.size() == 2) {
    pls.assign(by_copies.begin(), by_copies.end());
    return;
  }
  pls.clear();
  Alleles genotype(block.ploidy, 0);
  for (bool more = true; more; more = next_multiset(as_span(genotype), size_of(listed)))
    pls.push_back(by_copies[block.ploidy - std::ranges::count(genotype, 0)]);
}

double SiteEvidence::prior_alone(int ploidy, int genotype) const {
  const std::span<const int> members = genotypes(ploidy)[genotype];
  double prior = genotypes(ploidy).orderings(genotype);
  for (auto first = std::ranges::upper_bound(members, 0); first != members.end();) {
    const auto last = std::upper_bound(first, members.end(), *first);
    const auto copies = static_cast<int>(last - first);
    prior *= site_->alleles[*first].prior / (copies * combinations(ploidy, copies));
    first = last;
  }
  return prior;
}

// The sample's own call has weighed artefacts, clusters and its own divergence, and its PLs have not. The likelihoods
// of the other genotypes are lowered until, with the prior of a sample alone, they leave that call its own odds.
void SiteEvidence::follow_own_call(SampleEvidence& sample, std::span<double> phreds) const {
  const Variant& record = *sample.record;
  const SampleCall& call = record.samples[0];
  if (call.genotype.empty()) return;
  sample.own_genotype = genotype_at(*site_, record);
  const int own = multiset_index(as_span(sample.own_genotype));
  const auto posterior = [&](int genotype) { return phreds[genotype] + phred(prior_alone(sample.ploidy, genotype)); };
  Log10Sum rivals;
  double nearest = kMaxPhred;
  for (int genotype = 0; genotype < size_of(phreds); ++genotype) {
    if (genotype == own) continue;
    rivals.add((posterior(own) - posterior(genotype)) / 10);
    nearest = std::min(nearest, phreds[genotype] - phreds[own]);
  }
  const double plain_odds = -10 * rivals.value();
  // GQ has no prior where nothing is called.
  const double plain_error = own == 0 ? probability_of(std::max(0.0, nearest)) : 1 / (1 + probability_of(-plain_odds));
  if (call.quality < kMaxGenotypeQuality)
    sample.doubt = std::max(0.0, probability_of(call.quality) - (2 * plain_error));
  const double odds =
      own == 0 ? std::clamp(-odds_of(record.quality), 0.5, kMaxOddsFromQual) : std::max(0.5, odds_of(call.quality));
  // An artefact recurs in other samples, so a high frequency of its allele is no evidence against it.
  const bool is_artefact =
      own == 0 && (record.is_rejected() || (plain_odds < 0 && odds - plain_odds > kUnexplainedEvidence));
  for (int genotype = 0; genotype < size_of(phreds); ++genotype) {
    if (genotype == own) continue;
    const double wanted = genotype == 0 ? std::max(odds, odds_of(std::max(1.0, record.quality))) : odds;
    const bool recurs =
        is_artefact || std::ranges::any_of(genotypes(sample.ploidy)[genotype], [&](int allele) {
          return site_->alleles[allele].is_unbalanced && std::ranges::count(sample.own_genotype, allele) == 0;
        });
    const double shortfall = wanted - (recurs ? phreds[genotype] - phreds[own] : posterior(genotype) - posterior(own));
    // Less than this is only rounding.
    if (shortfall > 1 || shortfall >= wanted) phreds[genotype] += shortfall;
  }
  if (own != 0) sample.quality_lost_to_artefacts = std::max(0.0, posterior(0) - posterior(own) - record.quality);
}

CopyLikelihoods SiteEvidence::of_allele(int allele) const {
  CopyLikelihoods result;
  const double others = std::transform_reduce(site_->alleles.begin(), site_->alleles.end(), 0.0, std::plus(),
                                              [](const SiteAllele& one) { return one.frequency; }) -
                        site_->alleles[allele].frequency;
  std::vector<double> by_copies;
  for (int sample = 0; sample < size_of(samples_); ++sample) {
    const int ploidy = samples_[sample].has_data ? samples_[sample].ploidy : 0;
    by_copies.assign(ploidy + 1, ploidy == 0 ? 1 : 0);
    const std::span<const float> values = ploidy == 0 ? std::span<const float>() : likelihoods(sample);
    for (int genotype = 0; genotype < size_of(values); ++genotype) {
      if (site_->alleles.size() == 2) {
        by_copies[genotype] = values[genotype];
        continue;
      }
      double weight = genotypes(ploidy).orderings(genotype);
      int copies = 0;
      for (const int member : genotypes(ploidy)[genotype]) {
        copies += member == allele ? 1 : 0;
        weight *= member == allele ? 1 : site_->alleles[member].frequency / others;
      }
      by_copies[copies] += values[genotype] * weight / combinations(ploidy, copies);
    }
    result.add(by_copies);
  }
  return result;
}

}  // namespace plait::cohort
