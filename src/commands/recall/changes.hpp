#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/io/vcf/columns.hpp"

namespace plait::recall {

/// Compares the calls that a patch removes and adds. A call is a sample's genotype with an ALT at one POS.
class Changes {
 public:
  enum class Side : u8 { kOld, kNew };
  enum class Kind : u8 { kGained, kLost, kChanged, kSame };

  explicit Changes(std::vector<std::string> samples);

  /// The records of both sides come in one order.
  void add(Side side, const VcfColumns& record);
  /// After the last.
  void finish();

  [[nodiscard]] u64 count(Kind kind) const { return counts_[static_cast<int>(kind)]; }
  /// A line of titles, and one for each call that is not the same.
  [[nodiscard]] const std::string& table() const { return table_; }
  /// For the terminal: the counts, and the first changes.
  [[nodiscard]] std::string summary() const;

 private:
  struct Call {
    std::vector<std::string> alleles;  ///< the ALTs, each as REF>ALT
    int ploidy = 0;
    std::string filter;
    std::string text;  ///< its columns of the table
  };

  std::vector<std::string> samples_;
  std::string contig_;
  int pos_ = 0;
  std::map<int, std::array<Call, 2>> calls_;  ///< at `pos_`, by sample and side
  std::array<u64, 4> counts_{};
  std::string table_;
};

}  // namespace plait::recall
