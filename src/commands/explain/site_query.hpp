#pragma once

#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/event.hpp"
#include "plait/detail/types/read.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::explain {

/// The queried site or allele, with the reference around it.
struct SiteQuery {
  std::string name;  ///< as it was typed
  int contig = 0;
  Contig contig_info;
  int pos = 0;                ///< where its record would start
  std::vector<Event> events;  ///< of the allele, left-aligned and in contig positions; none if no allele was given
  Range range;                ///< `pos` and all of `events`
  std::vector<u8> bases;
  int origin = 0;
  std::string with_allele;  ///< `bases` as the allele changes them

  [[nodiscard]] RefView ref() const { return {bases, origin}; }

  /// Whether these events, in contig coordinates, are a representation of the allele.
  [[nodiscard]] bool is_represented_by(const std::vector<Event>& others) const;

  /// "POS REF>ALT" for an event in contig positions, as a record would have it.
  [[nodiscard]] std::string allele_text(const Event& event) const;
};

/// From CONTIG:POS or CONTIG:POS:REF:ALT.
SiteQuery parse_site(const std::string& text, std::span<const Contig> contigs, fasta::Reference& reference);

}  // namespace plait::explain
