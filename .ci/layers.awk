# The checks of .ci/layers, on lines of "FILE HEADER". It sets `layers` and `forbidden`.

function complain(text) {
  print text
  has_failed = 1
}

function layer_of(path,    parts) {
  split(path, parts, "/")
  return parts[1] == "src" ? parts[2] : parts[1]
}

function check_layers(file, header,    from, to) {
  from = layer_of(file)
  to = layer_of(header)
  if (!(from in rank)) {
    if (!unlisted[from]++)
      complain("src/" from " is not among the layers in .ci/layers")
  } else if (to in rank && rank[to] > rank[from] || index(" " forbidden " ", " " from ":" to " ")) {
    complain(file " includes " header ", but " from " may not include " to)
  }
}

# The part of a folder that holds a path: one of its subfolders, or its own files taken together.
function part_of(folder, rest) {
  return index(rest, "/") ? folder substr(rest, 1, index(rest, "/")) : folder "*"
}

# An include links two parts of the deepest folder that holds both files.
function add_edge(file, header,    shared, i, folder, from, to) {
  for (i = 1; i <= length(file) && substr(file, i, 1) == substr(header, i, 1); i++)
    if (substr(file, i, 1) == "/")
      shared = i
  folder = substr(file, 1, shared)
  from = part_of(folder, substr(file, shared + 1))
  to = part_of(folder, substr(header, shared + 1))
  if (from == to || folder == "" || folder == "src/")
    return
  parts[from]
  parts[to]
  reaches[from, to] = 1
  includes[from, to] = includes[from, to] "\n    " file " includes " header
}

# Warshall's closure. An edge lies on a cycle if its end reaches its start.
function check_cycles(    through, from, to) {
  for (through in parts)
    for (from in parts)
      for (to in parts)
        if ((from, through) in reaches && (through, to) in reaches)
          reaches[from, to] = 1
  for (from in parts)
    for (to in parts)
      if ((from, to) in includes && (to, from) in reaches)
        complain(from " -> " to " is part of a cycle:" includes[from, to])
}

BEGIN {
  for (i = split(layers, names, " "); i > 0; i--)
    rank[names[i]] = i
}

{
  check_layers($1, $2)
  add_edge($1, $2)
}

END {
  check_cycles()
  if (NR == 0)
    complain("no include was found")
  exit has_failed
}
