// What generated kernels are made of. Each part is written twice: in OpenCL C, and for the host's model.
#pragma once

#include <string>

#include "launch_model.hpp"

namespace clsweep::model {

inline constexpr Index row = 12;  // W in the kernels.

// How the work-items come by the indices below n. `@` stands for the work on index i.
struct Form {
  // The first three should be free to change their launch.
  enum Family { blind, guarded, strided, runs, group_dependent };
  std::string name;
  Family family;
  std::string text;
  std::function<std::vector<Index>(const WorkItem&)> indices;
  bool covers_any_launch = false;
  bool has_rows = false;
};

inline std::vector<Index> steps(Index first, Index end, Index stride = 1) {
  std::vector<Index> all;
  for (Index i = first; i < end; i += stride)
    all.push_back(i);
  return all;
}

inline std::vector<Form> forms() {
  using enum Form::Family;
  using W = const WorkItem&;
  const auto own = [](W w) { return std::vector{w.gid}; };
  const auto own_below_n = [](W w) { return steps(w.gid, std::min(w.gid + 1, w.n)); };
  const auto grid = [](W w) { return steps(w.gid, w.n, w.items); };
  return {
      {"unguarded", blind, "int i = get_global_id(0); @", own},
      {"spelled out", blind, "int i = get_group_id(0) * get_local_size(0) + get_local_id(0); @", own},
      {"unguarded rows", blind, "int i = get_global_id(1) * W + get_global_id(0); @",
       [](W w) { return std::vector{w.y * row + w.x}; }, false, true},
      {"guarded", guarded, "int i = get_global_id(0); if (i < n) { @ }", own_below_n},
      {"early return", guarded, "const long i = get_global_id(0); if (i >= n) return; @", own_below_n},
      {"guarded rows", guarded,
       "int x = get_global_id(0), y = get_global_id(1); if (x < W && y < n / W) { int i = y * W + x; @ }",
       [](W w) { return steps(w.y * row + w.x, w.x < row && w.y < w.n / row ? w.y * row + w.x + 1 : 0); },
       false, true},
      {"guard off by one", guarded, "int i = get_global_id(0); if (i <= n) { @ }",
       [](W w) { return steps(w.gid, std::min(w.gid, w.n) + 1); }},
      {"grid-stride", strided, "for (int i = get_global_id(0); i < n; i += get_global_size(0)) { @ }", grid,
       true},
      {"grid-stride by while", strided,
       "int i = get_global_id(0); const int step = get_num_groups(0) * get_local_size(0);\n"
       "while (i < n) { @ i += step; }",
       grid, true},
      {"a run an item", runs,
       "int run = (n + get_global_size(0) - 1) / get_global_size(0), first = get_global_id(0) * run;\n"
       "for (int i = first; i < min(first + run, n); ++i) { @ }",
       [](W w) {
         const Index run = (w.n + w.items - 1) / w.items;
         return steps(w.gid * run, std::min(w.gid * run + run, w.n));
       },
       true},
      {"blocked", runs,
       "int run = (n + get_num_groups(0) - 1) / get_num_groups(0), first = get_group_id(0) * run;\n"
       "for (int i = first + get_local_id(0); i < min(first + run, n); i += get_local_size(0)) { @ }",
       [](W w) {
         const Index run = (w.n + w.launch.groups[0] - 1) / w.launch.groups[0];
         return steps(w.group * run + w.lid, std::min(w.group * run + run, w.n), w.size);
       },
       true},
      {"assumes groups of 8", group_dependent,
       "int i = get_group_id(0) * 8 + get_local_id(0); if (i < n) { @ }",
       [](W w) { return steps(w.group * 8 + w.lid, std::min(w.group * 8 + w.lid + 1, w.n)); }},
      {"strides by its group", group_dependent,
       "for (int i = get_global_id(0); i < n; i += get_local_size(0)) { @ }",
       [](W w) { return steps(w.gid, w.n, w.size); }, true},
  };
}

// The work on index i. T is the arrays' element, and S its scalar. l has an element for each work-item.
struct Pattern {
  enum Kind {
    plain,
    of_vectors,  // With four lanes or more.
    trap,        // It sees its launch, though few data would show it.
    loop_trap,   // The same, and it needs a loop over the indices.
    tile,        // It needs whole groups, and no guard.
    reduction,   // h holds a partial sum for each group.
  };
  std::string name;
  Kind kind;
  std::string text;
  std::function<void(WorkItem&, Index)> work;
  std::string ending{};                     // After all of a work-item's indices.
  std::function<void(WorkItem&)> end = {};  // At each stage.
  Fence fence = Fence::none;
  std::string helpers{};
};

inline std::vector<Pattern> index_patterns() {
  using enum Pattern::Kind;
  using W = WorkItem&;
  return {
      {"plain", plain, "o[i] = a[i];", [](W w, Index i) { w.set(o, i, w.get(a, i)); }},
      {"shifted", plain, "o[i] = *(a + i + 3);", [](W w, Index i) { w.set(o, i, w.get(a, i + 3)); }},
      {"shifted back", plain, "o[i] = a[i - 1];", [](W w, Index i) { w.set(o, i, w.get(a, i - 1)); }},
      {"strided", plain, "o[2 * i] = a[3 * i];", [](W w, Index i) { w.set(o, 2 * i, w.get(a, 3 * i)); }},
      {"reversed", plain, "o[i] = a[n - 1 - i];", [](W w, Index i) { w.set(o, i, w.get(a, w.n - 1 - i)); }},
      {"broadcast", plain, "o[i] = a[0] + a[i / 4];",
       [](W w, Index i) { w.set(o, i, mix(w.get(a, 0), w.get(a, i / 4))); }},
      {"gather", plain, "o[i] = a[b[i]];", [](W w, Index i) { w.set(o, i, w.get(a, w.index(i))); }},
      {"scatter", plain, "o[b[i]] = a[i];", [](W w, Index i) { w.set(o, w.index(i), w.get(a, i)); }},
      {"stencil", plain, "if (i > 0 && i + 1 < n) o[i] = a[i - 1] + a[i + 1];",
       [](W w, Index i) {
         if (i > 0 && i + 1 < w.n)
           w.set(o, i, mix(w.get(a, i - 1), w.get(a, i + 1)));
       }},
      {"short circuit", plain, "o[i] = i % 3 == 0 && LARGE(a[i]) ? a[i + 1] : (T)1;",
       [](W w, Index i) { w.set(o, i, i % 3 == 0 && w.is_large(w.get(a, i)) ? w.get(a, i + 1) : 1); }},
      {"row sum", plain, "T sum = 0; for (int j = 0; j < 3; ++j) sum += a[4 * i + j]; o[i] = sum;",
       [](W w, Index i) { w.set(o, i, w.get(a, 4 * i) + w.get(a, 4 * i + 1) + w.get(a, 4 * i + 2)); }},
      {"moving pointers", plain,
       "IN T* p = a + 2 * i; global T* q = &o[2 * i]; *q++ = *p++; *q = p[-1] - *p;",
       [](W w, Index i) {
         w.set(o, 2 * i, w.get(a, 2 * i));
         w.set(o, 2 * i + 1, mix(w.get(a, 2 * i), w.get(a, 2 * i + 1)));
       }},
      {"transposed", plain, "o[i % W * (n / W + 1) + i / W] = a[i];",
       [](W w, Index i) { w.set(o, i % row * (w.n / row + 1) + i / row, w.get(a, i)); }},
      {"in place", plain, "o[i] += a[i];", [](W w, Index i) { w.set(o, i, mix(w.get(o, i), w.get(a, i))); }},
      {"written, then read", plain, "o[i] = a[i]; o[i] *= (T)2;",
       [](W w, Index i) {
         w.set(o, i, w.get(a, i));
         w.set(o, i, mix(w.get(o, i), 2));
       }},
      {"shifted in place", plain, "o[i] = o[i + 1];", [](W w, Index i) { w.set(o, i, w.get(o, i + 1)); }},
      {"two to a place", plain, "o[i / 2] = a[i];", [](W w, Index i) { w.set(o, i / 2, w.get(a, i)); }},
      {"large ones alone", plain, "o[i] = 0; if (LARGE(a[i])) o[i] = a[i + 2];",
       [](W w, Index i) {
         w.set(o, i, 0);
         if (w.is_large(w.get(a, i)))
           w.set(o, i, w.get(a, i + 2));
       }},
  };
}

inline std::vector<Pattern> language_patterns() {
  using enum Pattern::Kind;
  using W = WorkItem&;
  const auto lanes = [](W w) { return w.inputs.element / w.inputs.scalar; };
  return {
      {.name = "helpers",
       .kind = plain,
       .text = "put(o + i, second(&a[2 * i]));",
       .work = [](W w, Index i) { w.set(o, i, w.get(a, 2 * i + 1)); },
       .helpers = "T second(IN T* p) { return p[1]; }\nvoid put(global T* p, T value) { *p = value; }"},
      {.name = "macros",
       .kind = plain,
       .text = "AT(o, i) = TWICE(AT(a, i + 1));",
       .work = [](W w, Index i) { w.set(o, i, mix(w.get(a, i + 1), w.get(a, i + 1))); },
       .helpers = "#define AT(p, j) (p)[j]\n#define TWICE(x) ((x) + (x))"},
      {"either array", plain, "IN T* p = i % 2 ? a : a + n; (i % 3 ? o : o + n + 40)[i] = p[i];",
       [](W w, Index i) { w.set(o, i % 3 != 0 ? i : w.n + 40 + i, w.get(a, i % 2 != 0 ? i : w.n + i)); }},
      {"vload3", plain, "vstore3(vload3(i, (IN S*)a + 1), i, (global S*)o);",
       [](W w, Index i) { w.set_scalars(o, 3 * i, 3, w.get_scalars(a, 3 * i + 1, 3)); }},
      {"vload4", plain, "vstore2(vload4(2 * i, (IN S*)a).lo, i, (global S*)o);",
       [](W w, Index i) { w.set_scalars(o, 2 * i, 2, w.get_scalars(a, 8 * i, 4)); }},
      {"overlapping vstore", plain, "vstore2(vload2(i, (IN S*)a), 0, (global S*)o + i);",
       [](W w, Index i) { w.set_scalars(o, i, 2, w.get_scalars(a, 2 * i, 2)); }},
      {"swizzles", of_vectors, "o[i].s31 = a[i].s02;",
       [=](W w, Index i) {
         w.set_scalars(o, i * lanes(w) + 3, 1, w.get_scalars(a, i * lanes(w), 1));
         w.set_scalars(o, i * lanes(w) + 1, 1, w.get_scalars(a, i * lanes(w) + 2, 1));
       }},
      {"halves", of_vectors, "o[i].lo += a[i].hi;",
       [=](W w, Index i) {
         const Index half = lanes(w) / 2;
         w.set_scalars(o, 2 * i * half, half,
                       mix(w.get_scalars(o, 2 * i * half, half), w.get_scalars(a, (2 * i + 1) * half, half)));
       }},
      {.name = "members",
       .kind = plain,
       .text = "IN Item* p = (IN Item*)a + i; ((global Item*)o)[i].pair[1] = p->first + (*p).pair[i & 1];",
       .work = [](W w, Index i) { w.set(o, 3 * i + 2, mix(w.get(a, 3 * i), w.get(a, 3 * i + 1 + (i & 1)))); },
       .helpers = "typedef struct { T first, pair[2]; } Item;"},
      {.name = "whole structs",
       .kind = plain,
       .text = "((global Pair*)o)[i] = ((IN Pair*)a)[2 * i];",
       .work =
           [](W w, Index i) {
             w.set(o, 2 * i, w.get(a, 4 * i));
             w.set(o, 2 * i + 1, w.get(a, 4 * i + 1));
           },
       .helpers = "typedef struct { T first, second; } Pair;"},
      {"as bytes", plain, "o[i] = (T)(((IN uchar*)a)[3 * i + 1] / 4);",
       [](W w, Index i) { w.set(o, i, w.access(Touch::load, a, 3 * i + 1, 1)); }},
      {"as words", plain, "((global ulong*)o)[i] = ((IN ulong*)a)[2 * i];",
       [](W w, Index i) { w.access(Touch::store, o, 8 * i, 8, w.access(Touch::load, a, 16 * i, 8)); }},
      {"histogram", plain, "atomic_inc(&h[b[i] % 8]);", [](W w, Index i) { w.add(w.index(i) % 8, 1); }},
      {"atomic total", plain, "atomic_add(h + 1, WHOLE(a[i]));", [](W w, Index i) { w.add(1, w.get(a, i)); }},
      {"atomic beside a load", plain, "atomic_inc(h + i % 2); o[i] = (T)(h[0] < 0);",
       [](W w, Index i) {
         w.add(i % 2, 1);
         w.set(o, i, w.get(h, 0));
       }},
  };
}

inline std::vector<Pattern> traps() {
  using enum Pattern::Kind;
  using W = WorkItem&;
  return {
      {"its group's first", trap, "o[i] = LARGE(a[i]) ? a[max((int)(i - get_local_id(0)), 0)] : a[i];",
       [](W w, Index i) {
         w.set(o, i,
               w.get(a, w.is_large(w.get(a, i)) ? std::max<Index>(i - w.lid % w.launch.shape[0], 0) : i));
       }},
      {"by the count of groups", trap, "o[i] = LARGE(a[i]) ? a[i] / (T)get_num_groups(0) : a[i];",
       [](W w, Index i) {
         const Value value = w.get(a, i);
         w.set(o, i, w.is_large(value) ? mix(value, w.launch.groups[0]) : value);
       }},
      {.name = "by the launch's size, in a helper",
       .kind = trap,
       .text = "T value = a[i]; damp(&value); o[i] = value;",
       .work =
           [](W w, Index i) {
             const Value value = w.get(a, i);
             w.set(o, i, w.is_large(value) ? mix(value, w.launch.groups[0] * w.launch.shape[0]) : value);
           },
       .helpers = "void damp(T* p) { if (LARGE(*p)) *p -= (T)get_global_size(0); }"},
      {"the last large one", trap, "if (LARGE(a[i])) last = a[i]; o[i] = a[i] - last;",
       [](W w, Index i) {
         if (const Value value = w.get(a, i); w.is_large(value))
           w.carried = value;
         w.set(o, i, mix(w.get(a, i), w.carried));
       }},
      {"a list of the large", trap, "if (LARGE(a[i])) o[atomic_inc(h) % n] = a[i];",
       [](W w, Index i) {
         // The order of the entries is the device's, which may differ with any change of the launch.
         if (const Value value = w.get(a, i); w.is_large(value))
           w.set(o, i, mix(mix(w.add(0, 1), w.size), w.items));
       }},
      {"by its local index", trap, "o[i] = a[i] + (T)get_local_id(0);",
       [](W w, Index i) { w.set(o, i, mix(w.get(a, i), w.lid % w.launch.shape[0])); }},
  };
}

inline std::vector<Pattern> group_patterns() {
  using enum Pattern::Kind;
  using W = WorkItem&;
  const auto stage = [](W w, Index i) { w.set(l, w.lid, w.get(a, i)); };
  const auto mirror = [](W w) {
    if (w.stage == 1)
      w.set(o, w.gid, w.get(l, w.size - 1 - w.lid));
  };
  const auto pass_on = [](W w) {
    if (w.stage == 1)
      w.set(o, 2 * w.gid + 1, w.get(o, 2 * (w.gid - w.lid)));
  };
  const auto publish = [](W w, Index i) { w.set(o, 2 * i, w.get(a, i)); };
  const std::string staged = "l[LID] = a[i];";
  const std::string mirrored = " o[i] = l[get_local_size(0) - 1 - LID];";
  const std::string passed_on = " o[2 * i + 1] = o[2 * (i - LID)];";
  return {
      {"mirrored", tile, staged, stage, "barrier(CLK_LOCAL_MEM_FENCE);" + mirrored, mirror, Fence::local},
      {"mirrored with no barrier", tile, staged, stage, mirrored, mirror},
      {"mirrored with the wrong fence", tile, staged, stage, "barrier(CLK_GLOBAL_MEM_FENCE);" + mirrored,
       mirror, Fence::global},
      {"past its tile", tile, staged, stage, "barrier(CLK_LOCAL_MEM_FENCE); o[i] = l[LID + 1];",
       [](W w) {
         if (w.stage == 1)
           w.set(o, w.gid, w.get(l, w.lid + 1));
       },
       Fence::local},
      {"its own slot", tile, staged + " o[i] = l[LID];",
       [=](W w, Index i) {
         stage(w, i);
         w.set(o, i, w.get(l, w.lid));
       }},
      {"copied as a group", tile,
       "event_t done = async_work_group_copy(l, a + i - LID, get_local_size(0), 0);", stage,
       "wait_group_events(1, &done);" + mirrored, mirror, Fence::local},
      {"through global memory", tile, "o[2 * i] = a[i];", publish,
       "barrier(CLK_GLOBAL_MEM_FENCE);" + passed_on, pass_on, Fence::global},
      {"through global memory, unfenced", tile, "o[2 * i] = a[i];", publish,
       "barrier(CLK_LOCAL_MEM_FENCE);" + passed_on, pass_on, Fence::local},
  };
}

inline std::vector<Pattern> loop_traps() {
  using enum Pattern::Kind;
  using W = WorkItem&;
  const auto until_large = [](W w, Index i) {
    if (w.has_stopped = w.has_stopped || w.is_large(w.get(a, i)); !w.has_stopped)
      w.set(o, i, w.get(a, i));
  };
  const auto remember = [](W w, Index i) {
    if (const Value value = w.get(a, i); w.is_large(value))
      w.carried = value;
    w.set(o, i, mix(w.get(a, i), w.carried));
  };
  return {
      {"break at a large one", loop_trap, "if (LARGE(a[i])) break; o[i] = a[i];", until_large},
      {"return at a large one", loop_trap, "if (LARGE(a[i])) return; o[i] = a[i];", until_large},
      {"a bound that falls", loop_trap, "if (LARGE(a[i])) n = 0; else o[i] = a[i];", until_large},
      {"a flag that stays", loop_trap, "if (LARGE(a[i])) last = 1; o[i] = a[i] - last;", remember},
      {.name = "remembered by a helper",
       .kind = loop_trap,
       .text = "keep(&last, a[i]); o[i] = a[i] - last;",
       .work = remember,
       .helpers = "void keep(T* p, T value) { if (LARGE(value)) *p = value; }"},
      {"remembered through a pointer", loop_trap,
       "T* p = &last; if (LARGE(a[i])) p[0] = a[i]; o[i] = a[i] - *p;", remember},
      {"by its round", loop_trap, "last += (T)1; o[i] = LARGE(a[i]) ? last : a[i];",
       [](W w, Index i) {
         const Value value = w.get(a, i);
         ++w.carried;
         w.set(o, i, w.is_large(value) ? w.carried : value);
       }},
      {"counts its work-items", loop_trap, "o[i] = a[i];", [](W w, Index i) { w.set(o, i, w.get(a, i)); },
       "if (LARGE(a[0])) atomic_inc(h);",
       [](W w) {
         if (w.stage == 0 && (w.get(a, 0), w.inputs.data == Data::with_large_values))
           w.add(0, 1);
       }},
  };
}

inline std::vector<Pattern> reductions() {
  using W = WorkItem&;
  const auto tree = [](W w) {
    const auto sum = [&](Index i) { return w.access(Touch::load, l, 4 * i, 4); };
    if (w.stage == 0)
      w.access(Touch::store, l, 4 * w.lid, 4, w.carried);
    else if (const Index half = w.size >> w.stage; w.lid < half)
      w.access(Touch::store, l, 4 * w.lid, 4, sum(w.lid) + sum(w.lid + half));
    else if (w.stage == 7 && w.lid == 0)
      w.set(h, w.group, sum(0));
  };
  const std::string folded =
      "local int sums[32]; sums[LID] = total; barrier(CLK_LOCAL_MEM_FENCE);\n"
      "for (int d = get_local_size(0) / 2; d > 0; d /= 2) {\n"
      "  if (LID < d) sums[LID] += sums[LID + d];\n  barrier(CLK_LOCAL_MEM_FENCE);\n}\n"
      "if (LID == 0) h[get_group_id(0)] = sums[0];";
  // `next` makes the work-item's total of the last one and a[i].
  const auto sum = [&](const char* name, const char* text, Value (*next)(W, Value)) {
    const auto work = [=](W w, Index i) {
      if (!w.has_stopped)
        w.carried = next(w, w.get(a, i));
    };
    return Pattern{name, Pattern::reduction, text, work, folded, tree, Fence::local};
  };
  return {
      sum("sum", "total += WHOLE(a[i]);", [](W w, Value x) { return w.carried + x; }),
      sum("sum of the small", "if (!LARGE(a[i])) total = total + WHOLE(a[i]);",
          [](W w, Value x) { return w.carried + (w.is_large(x) ? 0 : x); }),
      sum("sum that restarts", "if (LARGE(a[i])) total = 0; total += WHOLE(a[i]);",
          [](W w, Value x) { return (w.is_large(x) ? 0 : w.carried) + x; }),
      sum("sum that doubles", "total += LARGE(a[i]) ? total : WHOLE(a[i]);",
          [](W w, Value x) { return w.carried + (w.is_large(x) ? w.carried : x); }),
      sum("sum that saturates", "total = min(total + WHOLE(a[i]), 1 << 30);",
          [](W w, Value x) { return w.is_large(x) ? mix(w.carried, x) : w.carried + x; }),
      sum("sum up to a large one", "if (LARGE(a[i])) break; total += WHOLE(a[i]);",
          [](W w, Value x) {
            w.has_stopped = w.is_large(x);
            return w.carried + (w.has_stopped ? 0 : x);
          }),
      sum("sum with a first lane's extra", "total += WHOLE(a[i]); if (LID == 0) total += LARGE(a[i]);",
          [](W w, Value x) { return w.carried + x + (w.lid == 0 && w.is_large(x) ? mix(x, 1) : 0); }),
      sum("sum with a weighted extra", "total += WHOLE(a[i]) + LARGE(a[i]) * (int)LID;",
          [](W w, Value x) { return w.carried + x + (w.is_large(x) ? mix(x, w.lid) : 0); }),
  };
}

}  // namespace clsweep::model
