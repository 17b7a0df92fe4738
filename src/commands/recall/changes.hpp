#pragma once

#include <map>
#include <string>
#include <vector>

#include "plait/detail/types/variant.hpp"
#include "src/io/vcf/record_view.hpp"

namespace plait::recall {

/// Compares the calls that a patch removes and adds. A call is a sample's genotype with an ALT at one POS.
class Changes {
 public:
  /// `columns` maps each sample column of the file to its index among the reads' samples.
  Changes(std::vector<std::string> samples, std::vector<int> columns);

  /// Old and new records must be added in one merged order of position, and then `finish` must be called.
  void add_old(const vcf::RecordView& record);
  void add_new(const std::string& contig, const Variant& record);
  void finish();

  /// The table for --diff: a header line, and a line for each call that differs.
  [[nodiscard]] const std::string& table() const { return table_; }
  /// For the terminal: the counts, and the first changes.
  [[nodiscard]] std::string summary() const;

 private:
  enum Side : u8 { kOld, kNew };
  enum Kind : u8 { kGained, kLost, kChanged, kSame };

  struct Call {
    std::vector<std::string> alleles;  ///< the ALTs, each as REF>ALT
    int ploidy = 0;
    std::string filter;
    std::string text = ".\t.\t.\t.";  ///< its columns of the table
    std::string brief = "no ALT";     ///< for the terminal
  };

  /// One sample's part of a record.
  struct Entry {
    std::string_view ref;
    std::vector<std::string_view> called;  ///< an allele for each chromosome; empty for REF and for a missing one
    std::string genotype;
    std::string quality;
    std::string filter;
  };

  [[nodiscard]] u64 changes() const { return counts_[kGained] + counts_[kLost] + counts_[kChanged]; }
  void move_to(std::string_view contig, int pos);
  void add(Side side, int sample, const Entry& entry);

  std::vector<std::string> samples_;
  std::vector<int> columns_;
  std::string contig_;
  int pos_ = 0;
  std::map<int, std::array<Call, 2>> calls_;  ///< at `pos_`, by sample and side
  std::array<u64, 4> counts_{};
  std::string table_;
  std::string first_changes_;  ///< for the terminal
};

}  // namespace plait::recall
