#include "src/options/forced_alleles.hpp"

#include <spdlog/spdlog.h>

#include <unordered_map>

#include "graph/allele_events.hpp"
#include "plait/error.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::options {
namespace {

/// Reference bases on each side of an allele, within which it can be left-aligned.
constexpr int kContext = kMaxRepeatLength + 2;

/// The events that replace `range` of `around` with `alt`, as the assembler would find them. Empty beyond its limits.
std::vector<Event> events_of(const std::string& around, Range range, std::string_view alt) {
  const std::vector<u8> bases = encode_bases(around);
  std::vector<Event> events;
  if (std::abs(range.length() - size_of(alt)) > kMaxIndelLength || range.length() > kMaxIndelLength + 1 ||
      alt.find('N') != std::string_view::npos)
    return {};
  if (range.length() == size_of(alt)) {
    for (int at = 0; at < size_of(alt); ++at) {
      if (alt[at] != around[range.begin + at]) events.push_back(Event::snp(range.begin + at, encode_base(alt[at])));
    }
  } else {
    events = graph::events_between(bases, encode_bases(std::string(around).replace(range.begin, range.length(), alt)));
  }
  for (Event& event : events) {
    if (!left_align(event, bases) || !has_known_reference(event, bases)) return {};
  }
  return events;
}

/// Makes the site of one ALT, or of REF alone if `alt` is empty. `around` is the reference from position `origin`.
records::ForcedSite site_of(const std::string& around, int origin, Range range, std::string_view alt) {
  records::ForcedSite site;
  site.anchors = {origin + range.begin, origin + range.begin + 1};
  site.alleles = {around.substr(range.begin, alt.empty() ? 1 : range.length())};
  if (alt.empty()) return site;
  const std::vector<Event> events = events_of(around, range, alt);
  site.beyond_limits = events.empty();
  if (site.beyond_limits) {
    site.alleles.emplace_back(alt);
    return site;
  }
  Range anchors{events[0].anchor(), events[0].anchor() + 1};
  int end = 0;
  for (const Event& event : events) {
    anchors = anchors.hull({event.anchor(), event.anchor() + 1});
    end = std::max(end, event.end() + (!event.is_snp() && event.pos == 0 ? 1 : 0));
    site.events.push_back(event.shifted(origin));
  }
  const int growth = size_of(alt) - range.length();
  const std::string changed = std::string(around).replace(range.begin, range.length(), alt);
  // If left-alignment reordered the events, the last no longer marks the end, so extend until the suffixes match.
  while (end < size_of(around) && around.compare(end, std::string::npos, changed, end + growth) != 0) ++end;
  site.anchors = anchors.shifted(origin);
  site.alleles = {around.substr(anchors.begin, end - anchors.begin),
                  changed.substr(anchors.begin, end + growth - anchors.begin)};
  return site;
}

/// Adds the alleles of a site with the same start, after padding those with the shorter REF.
void merge(records::ForcedSite other, records::ForcedSite& site) {
  const bool longer = other.alleles[0].size() > site.alleles[0].size();
  records::ForcedSite& shorter = longer ? site : other;
  const std::string more = (longer ? other : site).alleles[0].substr(shorter.alleles[0].size());
  for (std::string& allele : shorter.alleles) allele += more;
  for (const std::string& allele : other.alleles) {
    if (std::ranges::count(site.alleles, allele) == 0) site.alleles.push_back(allele);
  }
  site.anchors = site.anchors.hull(other.anchors);
  site.events.insert(site.events.end(), other.events.begin(), other.events.end());
  add_ids(other.id, site.id);
}

class SiteReader {
 public:
  SiteReader(const std::string& path, std::span<const Contig> contigs, const fasta::Reference& reference)
      : reader_(path), contigs_(contigs), reference_(reference) {
    for (int index = 0; index < size_of(contigs); ++index) {
      if (reference.has(contigs[index].name)) by_name_.emplace(contigs[index].name, index);
    }
    while (const std::optional<vcf::RecordView> record = reader_.next()) add(*record);
    if (symbolic_ > 0) spdlog::warn("{}: {} symbolic alleles are not genotyped", path, symbolic_);
    if (const auto count = std::ranges::count(sites, true, &records::ForcedSite::beyond_limits); count > 0)
      spdlog::warn("{}: {} alleles are too long, slide too far or have an N, and get no genotype", path, count);
  }

  std::vector<records::ForcedSite> sites;

 private:
  void add(const vcf::RecordView& record) {
    const auto known = by_name_.find(record.contig);
    if (known == by_name_.end()) {
      throw Error(Fault::kInput, reader_.place(),
                  fmt::format("the reads and the reference share no contig '{}'", record.contig),
                  "Use their names, such as '" + contigs_.front().name + "'");
    }
    const Contig& contig = contigs_[known->second];
    const Range range{record.range.begin, record.range.begin + size_of(record.ref)};
    const Range around = range.padded(kContext).within({0, contig.length});
    std::vector<u8> bases(range.end > contig.length ? 0 : around.length());
    if (!bases.empty()) reference_.fetch(contig, around, bases);
    const std::string text = decode_bases(bases);
    const std::string ref = bases.empty() ? "" : text.substr(range.begin - around.begin, range.length());
    if (ref != decode_bases(encode_bases(record.ref))) {
      throw Error(Fault::kInput, reader_.place(),
                  fmt::format("REF is {}, but the reference has {}", record.ref, ref.empty() ? "ended before" : ref),
                  "Give sites for this build of the reference");
    }
    for (std::string_view alts = record.alts; !alts.empty();) {
      std::string alt = text::upper_case(text::take_field(alts, ','));
      if (alt == "." || alt == "*" || alt == ref || vcf::is_non_ref(alt)) {
        if (record.alts.find(',') != std::string_view::npos) continue;
        alt.clear();
      } else if (alt.find_first_of("<[].") != std::string::npos) {
        ++symbolic_;
        continue;
      } else if (alt.empty() || alt.find_first_not_of("ACGTN") != std::string::npos) {
        throw Error(Fault::kInput, reader_.place(), "an ALT is not made of A, C, G, T and N", "Correct it");
      }
      records::ForcedSite& site = sites.emplace_back(site_of(text, around.begin, range.shifted(-around.begin), alt));
      site.contig = known->second;
      if (record.id != ".") site.id = record.id;
    }
  }

  vcf::VcfReader reader_;
  std::span<const Contig> contigs_;
  fasta::Reference reference_;
  std::unordered_map<std::string_view, int> by_name_;
  int symbolic_ = 0;
};

}  // namespace

std::vector<records::ForcedSite> read_forced_sites(const std::string& path, std::span<const Contig> contigs,
                                                   const fasta::Reference& reference) {
  SiteReader reader(path, contigs, reference);
  const auto place = [](const records::ForcedSite& site) {
    return std::tuple(site.contig, site.anchors.begin, site.beyond_limits);
  };
  std::ranges::stable_sort(reader.sites, {}, place);
  std::vector<records::ForcedSite> sites;
  for (records::ForcedSite& site : reader.sites) {
    if (!sites.empty() && place(sites.back()) == place(site)) {
      merge(std::move(site), sites.back());
    } else {
      sites.push_back(std::move(site));
    }
  }
  return sites;
}

}  // namespace plait::options
