#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "src/regions/contig.hpp"

namespace plait {

/// A plain or bgzipped FASTA file. A missing index is made beside it. Each thread needs its own.
class Reference {
 public:
  explicit Reference(std::string path);
  ~Reference();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::vector<Contig> contigs() const;

  /// Writes the codes of `range`, which lies within the contig.
  void fetch(const Contig& contig, Range range, std::span<u8> bases);

 private:
  struct Handles;
  std::string path_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace plait
