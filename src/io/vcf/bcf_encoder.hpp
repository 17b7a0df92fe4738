#pragma once
// Records as BCF 2.2 (section 6 of the VCF specification). htslib numbers the header's IDs. The records are encoded
// here, so that each thread can encode and compress its own, and a gVCF's blocks cost no allocation.

#include <memory>
#include <span>

#include "src/io/vcf/record.hpp"

namespace plait::vcf {

class BcfEncoder {
 public:
  /// A field as the header has it. A patched file's header may give it a wider type than plait's own.
  struct Key {
    int index = 0;
    FieldType type = FieldType::kInteger;
  };

  /// `path` is for messages.
  BcfEncoder(std::string path, const std::string& header);
  ~BcfEncoder();

  [[nodiscard]] std::string header_bytes() const;
  [[nodiscard]] int contig(const std::string& name) const;
  [[nodiscard]] Key key(const char* id, bool is_format) const;

  /// Any thread may call it.
  void append(int contig, const VcfRecord& record, std::string& bytes) const;
  /// For a line of another file. Only one thread may call it.
  void append_line(std::string_view line, std::string& bytes) const;

  /// The parts of a record, for encoders of their own. Each writes at `out`, and returns the end.
  static constexpr int kFixedBytes = 32;
  struct Counts {
    int alleles;
    int info;
    int format;
    int samples;
  };
  /// `record` has all its other bytes already, with those of the samples from `samples` to `end`.
  static void put_fixed_fields(char* record, const char* samples, const char* end, int contig, Range range,
                               double quality, Counts counts);
  static char* put_text(char* out, std::string_view text);
  /// A key, and the integers of the record or of its only sample.
  static char* put_field(char* out, Key key, std::span<const int> numbers);

 private:
  struct Handles;

  std::string path_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace plait::vcf
