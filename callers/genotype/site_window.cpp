#include "callers/genotype/site_window.hpp"

#include <algorithm>
#include <numeric>

#include "callers/fragments/fragments.hpp"

namespace plait::genotype {
namespace {

/// For each of the site's alleles, the best likelihood among the haplotypes that have it. The result is in `buffer`.
std::span<double> best_by_allele(std::span<const double> likelihoods, const Site& site,
                                 std::array<double, kMaxHaplotypes>& buffer) {
  for (int h = 0; h < size_of(likelihoods); ++h) buffer[site.allele_of[h]] = likelihoods[h];
  for (int h = 0; h + 1 < size_of(likelihoods); ++h)
    buffer[site.allele_of[h]] = std::max(buffer[site.allele_of[h]], likelihoods[h]);
  return std::span(buffer).first(site.allele_count);
}

/// The events that make up an allele. For the spanning-deletion allele, any one deletion over the site will do.
u64 events_of(const ScoredWindow& window, const Site& site, int allele) {
  if (site.alleles[allele] != Site::kSpanned) return site.alleles[allele];
  const u64 haplotype = window.haplotypes[lowest_bit(site.carriers[allele])];
  int event = 0;
  while (!has_bit(haplotype, event) || !Range{window.events[event].pos, window.events[event].end()}.contains(site.pos))
    ++event;
  return bit(event);
}

}  // namespace

ScoredWindow SiteWindow::cut(const ScoredWindow& window, const Site& site, int max_alleles) {
  const std::size_t count = site.allele_count;
  by_allele_.clear();
  std::vector<int> votes(count);
  std::array<double, kMaxHaplotypes> buffer;
  const std::size_t haplotypes = window.haplotypes.size();
  for (std::size_t read = 0; read < window.reads.size(); ++read) {
    const auto row = best_by_allele(window.likelihoods.subspan(read * haplotypes, haplotypes), site, buffer);
    by_allele_.insert(by_allele_.end(), row.begin(), row.end());
    const auto best = std::ranges::max_element(row);
    if (*best > fragments::kDecisiveRatio * row[0]) ++votes[best - row.begin()];
  }
  std::vector<int> alleles(count);
  std::iota(alleles.begin(), alleles.end(), 0);
  std::ranges::sort(alleles.begin() + 1, alleles.end(), {},
                    [&](int allele) { return std::pair(-votes[allele], allele); });
  lost_alleles_ = site.allele_count > max_alleles && votes[alleles[max_alleles]] >= 2;
  alleles.resize(std::min(site.allele_count, max_alleles));
  std::ranges::sort(alleles);

  haplotypes_.clear();
  for (const int allele : alleles) haplotypes_.push_back(events_of(window, site, allele));
  likelihoods_.clear();
  for (std::size_t read = 0; read < window.reads.size(); ++read) {
    for (const int allele : alleles) likelihoods_.push_back(by_allele_[(read * count) + allele]);
  }
  ScoredWindow part = window;
  part.owned = {site.pos, site.pos + 1};
  part.haplotypes = haplotypes_;
  part.likelihoods = likelihoods_;
  return part;
}

}  // namespace plait::genotype
