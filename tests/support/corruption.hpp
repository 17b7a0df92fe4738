#pragma once
// Seeded damage to a BAM file.

#include <string>
#include <vector>

#include "tests/support/random.hpp"

namespace plait::test {

/// A BAM file before compression, with small blocks so that damage meets many edges.
class BamText {
 public:
  explicit BamText(const std::string& path);

  /// `stored` blocks keep their places whatever the text is; the others end between records, as htslib's do.
  [[nodiscard]] std::vector<std::string> blocks(bool stored) const;

  /// Changes a few fields or bytes of records. No block changes its size.
  void alter_records(Random& random);

 private:
  std::string text_;
  std::vector<std::size_t> starts_;  ///< of the records, and the end
};

std::string joined(const std::vector<std::string>& blocks);

/// The file with bytes flipped, overwritten or cut off, or with a block lost, doubled or out of place.
std::string damaged(Random& random, std::vector<std::string> blocks);

}  // namespace plait::test
