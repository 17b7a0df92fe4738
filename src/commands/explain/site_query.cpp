#include "src/commands/explain/site_query.hpp"

#include <algorithm>
#include <utility>

#include "graph/allele_events.hpp"
#include "plait/detail/types/tile.hpp"
#include "plait/error.hpp"
#include "src/io/text/fields.hpp"

namespace plait::explain {
namespace {

std::string take_last(std::string& text) {
  const std::size_t colon = text.rfind(':');
  std::string field = text.substr(colon + 1);
  text.resize(colon == std::string::npos ? 0 : colon);
  return field;
}

bool is_bases(const std::string& text) {
  return !text.empty() && text.find_first_not_of("ACGTacgt") == std::string::npos;
}

std::string brief(const std::string& bases) {
  constexpr std::size_t kShown = 30;
  return text::shortened(bases, kShown) + (bases.size() > kShown ? "(" + std::to_string(bases.size()) + " bases)" : "");
}

/// Splits the allele into events as the assembler would.
void find_events(const std::string& ref, const std::string& alt, SiteQuery& site) {
  const std::string around = decode_bases(site.bases);
  const int offset = site.pos - site.origin;
  if (around.substr(offset, ref.size()) != ref) {
    throw Error(Fault::kUsage, site.name,
                "the reference has " + brief(around.substr(offset, ref.size())) + " there, not " + brief(ref),
                "Check REF, POS and the build of the reference");
  }
  if (ref == alt)
    throw Error(Fault::kUsage, site.name, "REF and ALT are the same", "Give the allele that is in question");
  site.with_allele = around.substr(0, offset) + alt + around.substr(offset + ref.size());
  const bool too_long = std::abs(size_of(ref) - size_of(alt)) > kMaxIndelLength;
  for (Event event :
       too_long ? std::vector<Event>() : graph::events_between(site.bases, encode_bases(site.with_allele))) {
    if (left_align(event, site.bases)) site.events.push_back(event.shifted(site.origin));
  }
  if (site.events.empty()) {
    throw Error(Fault::kUsage, site.name,
                "plait calls no allele like this: the limit is " + std::to_string(kMaxIndelLength) +
                    " bases, in length and in how far it can slide",
                "Give CONTIG:POS alone to see what is there");
  }
  // A complex allele has no unique representation, so it keeps the position that was typed.
  if (site.events.size() == 1) site.pos = site.events[0].anchor();
  site.range = {site.pos, site.pos + 1};
  for (const Event& event : site.events) site.range = site.range.hull({event.anchor(), event.anchor() + 1});
}

}  // namespace

bool SiteQuery::is_represented_by(const std::vector<Event>& others) const {
  std::vector<Event> shifted = others;
  for (Event& event : shifted) event.pos -= origin;
  std::string text;
  apply_events(bases, {0, size_of(bases)}, shifted, ~u64{0}, [&](u8 base) { text += decode_base(base); });
  return text == with_allele;
}

std::string SiteQuery::allele_text(const Event& event) const {
  const Range shown = Range{event.anchor(), event.end() + (!event.is_snp() && event.pos == 0 ? 1 : 0)}.shifted(-origin);
  const std::array shifted = {event.shifted(-origin)};
  std::string alt;
  apply_events(bases, shown, shifted, 1, [&](u8 base) { alt += decode_base(base); });
  return std::to_string(event.anchor() + 1) + " " + brief(decode_bases(ref().of(shown.shifted(origin)))) + ">" +
         brief(alt);
}

SiteQuery parse_site(const std::string& text, std::span<const Contig> contigs, fasta::Reference& reference) {
  std::string name = text;
  std::string number = take_last(name);
  std::string alt;
  std::string ref;
  if (is_bases(number)) {
    alt = std::exchange(number, "");
    ref = take_last(name);
    number = take_last(name);
  }
  std::erase(number, ',');
  const int pos = text::number_in<int>(number).value_or(-1);
  if (pos < 0 || name.empty() || (!alt.empty() && !is_bases(ref)))
    throw Error(Fault::kUsage, text, "this is not a site", "Write CONTIG:POS, or CONTIG:POS:REF:ALT with one ALT");
  const auto contig = std::ranges::find(contigs, name, &Contig::name);
  if (contig == contigs.end() || !reference.has(name)) {
    throw Error(Fault::kUsage, text, "the reads and the reference share no contig '" + name + "'",
                "Use their names, such as '" + contigs.front().name + "'");
  }
  if (pos < 1 || pos > contig->length) {
    throw Error(Fault::kUsage, text, name + " has positions 1 to " + std::to_string(contig->length),
                "Check the build of the reference");
  }
  SiteQuery site{text, static_cast<int>(contig - contigs.begin()), *contig, pos - 1, {}, {pos - 1, pos}, {}, 0, ""};
  const Range around = site.range.padded(kReferenceHalo).within({0, contig->length});
  site.origin = around.begin;
  site.bases.resize(around.length());
  reference.fetch(*contig, around, site.bases);
  if (!alt.empty()) find_events(decode_bases(encode_bases(ref)), decode_bases(encode_bases(alt)), site);
  return site;
}

}  // namespace plait::explain
