# From the objects of --stats to a table for MultiQC. Each has its path as `file`, in a folder named after its sample.
{
  id: "plait",
  section_name: "plait runs",
  description: "Summed over a sample's shards, which both count a read that lies across their edge.",
  plot_type: "table",
  pconfig: {id: "plait_runs"},
  data: (
    [inputs | .sample = (.file | split("/") | .[-2])]
    | group_by(.sample)
    | map({
        key: .[0].sample,
        value: {
          device: .[0].device_name,
          reads: map(.reads.total) | add,
          kept_reads: map(.reads.kept) | add,
          records: map(.records.total) | add,
          passing_records: map(.records.pass) | add,
          capped_windows: map(.windows.capped) | add,
          seconds: map(.seconds.wall) | add,
          peak_memory_mb: (map(.peak_memory_bytes.host) | max / 1e6)
        }
      })
    | from_entries
  )
}
