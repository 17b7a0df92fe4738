#include "src/compare/piece.hpp"

#include <algorithm>

#include "plait/error.hpp"
#include "src/io/text/fields.hpp"

namespace plait::compare {
namespace {

/// A piece ends at the first wide gap after this many calls or bases.
constexpr u32 kPieceCalls = 20'000;
constexpr int kPieceBases = 4'000'000;
constexpr std::size_t kShownBases = 40;

/// Calls `visit(side, call)` for the calls of both sides by position, the truth first.
template <class Visit>
void each_in_order(std::array<std::span<const Call>, 2> calls, Visit visit) {
  while (!calls[kTruth].empty() || !calls[kQuery].empty()) {
    const bool truth =
        calls[kQuery].empty() || (!calls[kTruth].empty() && calls[kTruth][0].pos <= calls[kQuery][0].pos);
    const Side side = truth ? kTruth : kQuery;
    visit(side, calls[side][0]);
    calls[side] = calls[side].subspan(1);
  }
}

/// VCF has one of the bases, or N, where the reference has an IUPAC code.
bool fits(char written, char reference) {
  return written == reference || std::string_view("ACGTN").find(reference) == std::string_view::npos;
}

Containment containment_of(const RegionSet& confident, int contig, const Call& call) {
  const Range bases = call.span().empty() ? call.span().padded(1) : call.span();
  const auto next = std::ranges::upper_bound(confident.intervals(), std::pair(contig, bases.begin), {},
                                             [](const Interval& i) { return std::pair(i.contig, i.range.end); });
  if (next == confident.intervals().end() || next->contig != contig || !next->range.overlaps(bases))
    return Containment::kOutside;
  return next->range.begin <= bases.begin && bases.end <= next->range.end ? Containment::kContained
                                                                          : Containment::kBoundary;
}

std::string brief(std::string_view bases) { return text::shortened(bases, kShownBases); }

}  // namespace

std::vector<Piece> cut_pieces(const CallSets& sets) {
  std::vector<Piece> pieces;
  for (int contig = 0; contig < size_of(sets[kTruth].by_contig); ++contig) {
    const auto is_over = [&](const Piece& piece, int pos) {
      const bool full = piece.calls[kTruth].count + piece.calls[kQuery].count >= kPieceCalls ||
                        pos - piece.range.begin >= kPieceBases;
      return piece.contig != contig || (full && pos - piece.range.end >= Scope::kMaxShift);
    };
    std::array<u32, 2> taken{};
    each_in_order({sets[kTruth].by_contig[contig], sets[kQuery].by_contig[contig]}, [&](Side side, const Call& call) {
      if (pieces.empty() || is_over(pieces.back(), call.pos))
        pieces.push_back({contig, call.ref_range(), {Extent{taken[kTruth]}, Extent{taken[kQuery]}}});
      pieces.back().range = pieces.back().range.hull(call.ref_range());
      ++pieces.back().calls[side].count;
      ++taken[side];
    });
  }
  return pieces;
}

LoadedPiece load_piece(const Piece& piece, const CallSets& sets, const Scope& scope, const Contig& contig,
                       fasta::Reference& reference) {
  const Range range = piece.range.padded(LoadedPiece::kFlank).within({0, contig.length});
  LoadedPiece loaded{piece.contig, {reference.letters(contig, range), range.begin}, {}};
  const auto calls_of = [&](Side side) { return piece.calls[side].of(sets[side].by_contig[piece.contig]); };
  each_in_order({calls_of(kTruth), calls_of(kQuery)}, [&](Side side, const Call& call) {
    const std::string_view letters = loaded.ref.of(call.ref_range());
    if (!std::ranges::equal(call.allele(0), letters, fits)) {
      throw Error(Fault::kInput, sets[side].path,
                  "REF at " + contig.name + ":" + std::to_string(call.pos + 1) + " is " + brief(call.allele(0)) +
                      ", but " + reference.path() + " has " + brief(letters),
                  "Give the build of the reference that the calls were made on");
    }
    loaded.items.push_back({&call, side, traits_of(call), scope.counts(piece.contig, call.ref_range()),
                            scope.confident.overlaps(piece.contig, call.span()),
                            containment_of(scope.confident, piece.contig, call)});
  });
  return loaded;
}

}  // namespace plait::compare
