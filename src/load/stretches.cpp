#include "src/load/stretches.hpp"

#include <algorithm>

namespace plait::load {

std::vector<Stretch> stretches_of(std::span<const Contig> contigs, const fasta::Reference& reference, int count,
                                  int step) {
  i64 total = 0;
  for (const Contig& contig : contigs) total += contig.length;
  const i64 size = ((total / count / step) + 1) * step;
  std::vector<Stretch> stretches(count);
  i64 before = 0;
  for (int contig = 0; contig < size_of(contigs); before += contigs[contig++].length) {
    for (i64 begin = 0; begin < contigs[contig].length && reference.has(contigs[contig].name);) {
      const i64 stretch = (before + begin) / size;
      const i64 end = std::min<i64>(contigs[contig].length, ((stretch + 1) * size) - before);
      stretches[stretch].push_back({contig, {static_cast<int>(begin), static_cast<int>(end)}});
      begin = end;
    }
  }
  for (Stretch& stretch : stretches) std::ranges::reverse(stretch);
  return stretches;
}

}  // namespace plait::load
