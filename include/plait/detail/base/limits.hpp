#pragma once
// The algorithm's limits. They are the same on every device, and docs/architecture.md states them.

namespace plait {

/// Below this MAPQ a read is about as likely mismapped as not. Above it, the genotyper weights each read by its MAPQ.
inline constexpr int kMinMappingQuality = 5;
/// GATK's cut-off. Only reads with at least this MAPQ are used to learn the model and for INFO annotations.
inline constexpr int kTrustedMappingQuality = 20;
/// The MAPQ that BWA and minimap2 give a uniquely mapped read.
inline constexpr int kUniqueMappingQuality = 60;

/// The bases of a short read, and of any slice that the pair-HMM scores.
inline constexpr int kMaxReadLength = 512;
/// Reference bases that a short read's alignment may cover.
inline constexpr int kMaxReadSpan = 1000;
inline constexpr int kMaxLongReadLength = 1 << 22;
inline constexpr int kMaxIndelLength = 200;
/// How far an indel may slide in a repeat, and how much of a repeat belongs to a candidate.
inline constexpr int kMaxRepeatLength = 200;
inline constexpr int kMaxCandidateSpan = 1024;
/// Reference bases of a window, flanks included; callers/stages/window_cutter.cpp proves the bound.
inline constexpr int kMaxWindowLength = 2048;
/// Events of a window. A haplotype is a 64-bit set of them.
inline constexpr int kMaxEvents = 64;
/// Events that a window takes from the reads' own alignments; the rest is left to assembly.
inline constexpr int kMaxSeeds = 56;
inline constexpr int kMaxHaplotypes = 32;
inline constexpr int kMaxPloidy = 64;
/// A window with more haplotype genotypes is genotyped site by site, with as many alleles as this allows.
inline constexpr int kMaxGenotypes = 20'000;
/// A sample with more genotypes than this in a record has no PL.
inline constexpr int kMaxLikelihoods = 100'000;

}  // namespace plait
