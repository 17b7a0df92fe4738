#pragma once
// Runs the caller in this process, and reads what it wrote.

#include <string>
#include <vector>

#include "src/commands/call/job.hpp"
#include "tests/support/data_set.hpp"
#include "tests/support/environment.hpp"

namespace plait::test {

using Lines = std::vector<std::string>;

Lines split(const std::string& text, char separator);

/// A VCF line, by column.
class Record {
 public:
  explicit Record(const std::string& line) : columns_(split(line, '\t')) {}

  [[nodiscard]] const std::string& column(int index) const { return columns_.at(index); }
  [[nodiscard]] int pos() const { return std::stoi(column(1)); }
  /// The last base that it covers.
  [[nodiscard]] int last() const {
    return info("END").empty() ? pos() + size_of(column(3)) - 1 : std::stoi(info("END"));
  }
  [[nodiscard]] bool is_block() const { return column(4) == "<NON_REF>"; }
  /// Empty if the record lacks the key.
  [[nodiscard]] std::string info(const std::string& key) const;
  [[nodiscard]] std::string format(const std::string& key, int sample = 0) const;
  /// "POS REF ALT GT", with the genotype unphased and ascending.
  [[nodiscard]] std::string describe(int sample = 0) const;

 private:
  Lines columns_;
};

/// The lines of a plain or compressed VCF file that are not header.
Lines read_records(const std::string& path);

/// For reads.bam and ref.fa or ref.fa.gz in `folder`, on the CPU, with no output named.
options::CallOptions options_for(const fs::path& folder, options::CallOptions options = {});

Lines call(options::CallOptions options);
/// `options` gives all but the inputs and the device.
Lines call(const DataSet& data, const options::CallOptions& options = {});

/// The lines of a gVCF that is written alone.
Lines call_gvcf(options::CallOptions options);

/// The record that covers a base.
Record record_over(const Lines& records, int pos);

/// `Record::describe` of the records that pass.
Lines passing(const Lines& records);
/// "POS FILTER" of the others.
Lines filtered(const Lines& records);
/// `Record::describe` for what was planted.
Lines planted(const DataSet& data);

}  // namespace plait::test
