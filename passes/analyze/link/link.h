// The stages of linking, in their order. Each is the file of its name.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

/// outside.cpp: pins what code that was not analysed can see.
void pin_seen_outside(Facts &facts);

/// messages.cpp: keeps the value of each size that goes into text which may be read back.
void judge_messages(Facts &facts);

/// instantiate.cpp: gives each function an instance for each set of buffers that it is called with.
Program instantiate(Facts &facts);

/// workspaces.cpp: rounds up the sizes that a library gives as floating-point numbers.
void round_up_sizes(const Facts &facts, Program &program);

/// shared_text.cpp: ties the slots, and groups the nodes, that share one piece of text.
void tie_shared_text(const Facts &facts, Program &program);

/// headers.cpp: parts the numbers behind a struct from that struct.
void find_tails(const Facts &facts, Program &program);

/// addresses.cpp: follows pointers from a field to its neighbours, and back from a promise of alignment.
void follow_addresses(const Facts &facts, Program &program);

/// downcasts.cpp: ties the objects that a downcast may find.
void tie_downcasts(Program &program);

/// views.cpp: ties what one table of pointers leads to.
void tie_tables(Program &program);

/// routines.cpp: ties all the calls of a library that keeps a state for each format.
void tie_routines(Program &program);

/// byte_copies.cpp: ties the two ends of each memcpy that may not convert.
void tie_byte_copies(const Facts &facts, Program &program);

/// sizes.cpp: ties each sizeof to the buffer that it is proved to size, and keeps the value of every other.
void tie_sizes(const Facts &facts, Program &program);

/// untyped_files.cpp: pins what goes to a file through a `void *`, unless it is all numbers and can be converted.
void convert_untyped_files(const Facts &facts, Program &program);

/// views.cpp: ties or pins memory that is seen as several types.
void tie_views(const Facts &facts, Program &program);

/// bits.cpp: pins what carries other bits than a number's, such as a value with its bytes swapped.
void keep_bits(const Facts &facts, Program &program);

/// markers.cpp: pins what carries a marker, such as a fill value, into a file.
void keep_markers(const Facts &facts, Program &program);

/// tolerances.cpp: pins what a library, or the program after it, judges by a tolerance that is meant for fp64.
void keep_tolerances(const Facts &facts, Program &program);

/// bounds.cpp: translates the markers and guards that fp32 cannot hold, and pins what depends on any other such
/// constant.
void translate_bounds(const Facts &facts, Program &program);

/// equality.cpp: makes values that are tested for equality round alike.
void tie_equalities(const Facts &facts, Program &program);

/// precautions.cpp: pins what stores a clock's reading, a constant whose digits all matter, or a value that must meet a
/// tight tolerance.
void pin_precautions(const Facts &facts, Program &program);

/// marks.cpp: finds where sizes and timers are on their way to the output.
std::vector<Mark> find_marks(const Facts &facts, const Program &program);

/// probes.cpp: joins the nodes that one probe stands for.
std::vector<Probe> gather_probes(const Facts &facts, const Program &program);

/// units.cpp: turns classes of slots into units.
Model make_model(const Facts &facts, Program program);

/// link.cpp: runs the stages, and runs them again if some function can be given working copies.
Model link(Facts facts);

} // namespace mixtune::analyze
