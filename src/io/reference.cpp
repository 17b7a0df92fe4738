#include "src/io/reference.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "plait/detail/bases.hpp"
#include "plait/error.hpp"
#include "src/io/hts_handles.hpp"

namespace plait {
namespace {

/// Only a stale index can lead to a character that is not a base.
constexpr u8 kNotABase = 0x80;

constexpr std::array<u8, 256> kCodes = [] {
  std::array<u8, 256> codes{};
  for (int c = 0; c < size_of(codes); ++c) {
    const bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    codes[c] = letter || c == '*' || c == '-' || c == '.' ? encode_base(static_cast<char>(c)) : kNotABase;
  }
  return codes;
}();

}  // namespace

struct Reference::Handles {
  hts::Fasta fasta;
};

Reference::Reference(std::string path) : path_(std::move(path)), handles_(std::make_unique<Handles>()) {
  if (access(path_.c_str(), R_OK) != 0) {
    throw Error(Fault::kInput, path_, hts::last_error(), "Check the reference's path and its permissions");
  }
  handles_->fasta.reset(fai_load(path_.c_str()));
  if (handles_->fasta) return;
  if (std::filesystem::exists(path_ + ".fai")) {
    throw Error(Fault::kInput, path_, "its index cannot be read", "Make it again with samtools faidx");
  }
  throw Error(Fault::kInput, path_, "it has no index, and none could be made",
              "It must be FASTA, plain or compressed with bgzip (not gzip); index it with samtools faidx");
}

Reference::~Reference() = default;

std::vector<Contig> Reference::contigs() const {
  std::vector<Contig> contigs;
  const faidx_t* fasta = handles_->fasta.get();
  for (int index = 0; index < faidx_nseq(fasta); ++index) {
    const char* name = faidx_iseq(fasta, index);
    contigs.push_back({name, faidx_seq_len(fasta, name)});
  }
  return contigs;
}

void Reference::fetch(const Contig& contig, Range range, std::span<u8> bases) {
  hts_pos_t length = 0;
  const hts::Chars text(
      faidx_fetch_seq64(handles_->fasta.get(), contig.name.c_str(), range.begin, range.end - 1, &length));
  u8 seen = kNotABase;
  if (text && length == range.length()) {
    seen = 0;
    for (int i = 0; i < range.length(); ++i) {
      bases[i] = kCodes[static_cast<u8>(text.get()[i])];
      seen |= bases[i];
    }
  }
  if ((seen & kNotABase) != 0) {
    throw Error(Fault::kInput, path_, "there are no bases where its index puts " + region_name(contig, range),
                "Check that the file is whole, and make the index again with samtools faidx");
  }
}

}  // namespace plait
