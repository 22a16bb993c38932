"""One PTX instruction as C, after NVIDIA's "Parallel Thread Execution ISA". One that is not here is an error."""

import re

TYPE = re.compile(r"[usbf](8|16|32|64)|pred")
DIRECTED = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
ORDERED = {"eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
COMPARISONS = {**{name: f"a {symbol} b" for name, symbol in ORDERED.items()}, "ne": "a < b || a > b",
               "equ": "!(a < b || a > b)", "neu": "a != b", "ltu": "!(a >= b)", "leu": "!(a > b)", "gtu": "!(a <= b)",
               "geu": "!(a < b)", "num": "a == a && b == b", "nan": "a != a || b != b"}
BITWISE = {"and": "&", "or": "|", "xor": "^"}

# In these, a, b and c are the operands, N is their width, and F ends the name of a math function.
REAL = {"add": "a + b", "sub": "a - b", "mul": "a * b", "div": "a / b", "fma": "fmaF(a, b, c)", "mad": "fmaF(a, b, c)",
        "neg": "-a", "abs": "fabsF(a)", "min": "fminF(a, b)", "max": "fmaxF(a, b)", "copysign": "copysignF(b, a)",
        "sqrt": "sqrtF(a)", "rcp": "1 / a", "rsqrt": "1 / sqrtF(a)", "ex2": "exp2F(a)", "lg2": "log2F(a)",
        "sin": "sinF(a)", "cos": "cosF(a)", "tanh": "tanhF(a)"}
INTEGER = {"add": "a + b", "sub": "a - b", "div": "b ? a / b : -1", "rem": "b ? a % b : a", "neg": "-a", "not": "~a",
           "abs": "a < 0 ? -a : a", "min": "a < b ? a : b", "max": "a > b ? a : b", "popc": "__builtin_popcountll(a)",
           "clz": "a ? __builtin_clzll(a) - 64 + N : N", **{name: f"a {sign} b" for name, sign in BITWISE.items()}}
ATOMIC = {**INTEGER, "exch": "b", "cas": "a == b ? c : a", "inc": "a >= b ? 0 : a + 1"}
# The lane to read from, given the own one, the first of its segment, and the mask of the segment.
SHUFFLES = {"up": "own - b", "down": "own + b", "bfly": "own ^ b", "idx": "first | (b & ~mask)"}


class Instruction:
    """`names` gives the C for a register, a symbol or a literal, as raw bits."""

    def __init__(self, text, names):
        head, _, rest = text.partition(" ")
        self.text = text
        self.names = names
        self.name, *self.words = head.split(".")
        self.types = [word for word in self.words if TYPE.fullmatch(word)]
        self.type = self.types[-1] if self.types else None
        self.operands = [each.strip() for each in re.findall(r"(?:[^,{(]|\{[^}]*\}|\([^)]*\))+", rest)]

    def word_in(self, table):
        return next((table[word] for word in self.words if word in table), None)

    def get(self, operand, kind):
        if operand.startswith("!"):
            return f"!{self.get(operand[1:], kind)}"
        bits = self.names.bits(operand)
        if kind == "pred":
            return f"({bits} & 1)"
        return f"PUN(u{kind[1:]}, {kind}, {bits})" if kind[0] == "f" else f"({kind}){bits}"

    def put(self, operand, kind, value):
        if operand == "_":
            return ""
        bits = f"PUN({kind}, u{kind[1:]}, {value})" if kind[0] == "f" else f"({kind})({value})"
        return f"{self.names.bits(operand)} = {bits};"

    def sources(self, *kinds):
        return "".join(f"{kind} {letter} = {self.get(operand, kind)};"
                       for letter, operand, kind in zip("abcd", self.operands[1:], kinds or [self.type] * 4))

    def rounded(self, kind, formula, inputs):
        if "sat" in self.words and kind[0] == "f":
            formula = f"fmin(fmax({formula}, 0), 1)"
        mode = self.word_in(DIRECTED)
        if mode is None:
            return inputs + self.put(self.operands[0], kind, formula)
        inputs = re.sub(r"(^|;)(?=.)", r"\1volatile ", inputs)
        return (f"{inputs}fesetround({mode}); volatile {kind} result = {formula}; fesetround(FE_TONEAREST);" +
                self.put(self.operands[0], kind, "result"))

    def address(self, operand, size):
        bits = " + ".join(self.names.bits(part.strip()) for part in operand[1:-1].split("+"))
        return f"aligned({f'(u64)t->shared + (u32)({bits})' if 'shared' in self.words else bits}, {size})"

    def to_c(self):
        special = getattr(self, f"write_{self.name}", None)
        if special is not None:
            return special()
        if self.type and self.type[0] == "f" and self.name in REAL:
            formula = REAL[self.name].replace("F", "f" if self.type == "f32" else "")
            return self.rounded(self.type, formula, self.sources())
        if self.name in ("mul", "mad", "madc", "addc", "subc") or "cc" in self.words:
            return self.long_arithmetic()
        if self.name not in INTEGER:
            raise NotImplementedError(self.text)
        kind = "u32" if self.name in ("popc", "clz") else self.type
        return self.sources() + self.put(self.operands[0], kind, INTEGER[self.name].replace("N", self.type[1:]))

    def long_arithmetic(self):
        width = int(self.type[1:])
        kind = f"{self.type[0]}{2 * width}" if "wide" in self.words else self.type
        unsigned = f"(wide)(u{kind[1:]})"
        product = f"{unsigned}((wide)a * b{f' >> {width}' if 'hi' in self.words else ''})"
        addends = [f"{unsigned}a", f"{unsigned}b"]
        terms = {"mul": [product], "mad": [product, f"{unsigned}c"]}.get(self.name[:3], addends)
        carry = self.names.bits("%carry")
        total = (" - " if self.name.startswith("sub") else " + ").join(terms + [carry] * self.name.endswith("c"))
        return (self.sources(self.type, self.type, kind) + f"wide total = {total};" +
                self.put(self.operands[0], kind, "total") + f"{carry} = total >> {width} & 1;" * ("cc" in self.words))

    def write_mov(self):
        target, source = self.operands
        if "{" not in target + source:
            return f"{self.names.bits(target)} = {self.names.bits(source)};"
        parts = re.findall(r"[^{},\s]+", target if "{" in target else source)
        width = int(self.type[1:]) // len(parts)
        if "{" in source:
            return self.put(target, self.type, " | ".join(f"(u64){self.get(part, f'u{width}')} << {i * width}"
                                                          for i, part in enumerate(parts)))
        return self.sources() + "".join(self.put(part, f"u{width}", f"a >> {i * width}")
                                        for i, part in enumerate(parts))

    def access(self, place, values, write):
        kind = self.type.replace("f", "u")
        parts = re.findall(r"[^{},\s]+", values)
        # Old code relies on a warp's lanes moving in step through volatile shared memory.
        wait = self.names.wait("host_in_warp") if {"volatile", "shared"} <= set(self.words) else ""
        size = 1 if "param" in self.words else len(parts) * int(kind[1:]) // 8
        return (f"{wait}{kind} *at = {self.address(place, size)};" +
                "".join(write(part, kind, f"at[{i}]") for i, part in enumerate(parts)))

    def write_ld(self):
        return self.access(self.operands[1], self.operands[0], self.put)

    def write_st(self):
        return self.access(*self.operands, lambda part, kind, at: f"{at} = {self.get(part, kind)};")

    def write_atom(self):
        """One thread runs at a time, so it needs no lock."""
        if self.name == "red":
            self.operands.insert(0, "_")
        target, place, *values = self.operands
        inputs = "".join(f", {letter} = {self.get(value, self.type)}" for letter, value in zip("bc", values))
        return (f"{self.type} *at = {self.address(place, int(self.type[1:]) // 8)}, a = *at{inputs};"
                f"*at = {self.word_in(ATOMIC)};" + self.put(target, self.type, "a"))

    write_red = write_atom

    def write_cvta(self):
        shift = f" {'-' if 'to' in self.words else '+'} (u64)t->shared" if "shared" in self.words else ""
        return self.sources() + self.put(self.operands[0], self.type, "a" + shift)

    def write_cvt(self):
        target, source = self.types
        formula = f"{self.word_in(WHOLE) or ''}(a)"
        if target[0] != "f" and (source[0] == "f" or "sat" in self.words):
            span = f"((wide)1 << {int(target[1:]) - (target[0] == 's')})"
            formula = f"saturated({formula}, {'-' + span if target[0] == 's' else 0}, {span} - 1)"
        return self.rounded(target, formula, self.sources())

    def write_setp(self):
        join = self.word_in(BITWISE)
        return (self.sources(self.type, self.type, "pred") + f"pred holds = {self.word_in(COMPARISONS)};" +
                "".join(self.put(target, "pred", f"{sign}holds {join + ' c' if join else ''}")
                        for target, sign in zip(self.operands[0].split("|"), ("", "!"))))

    def write_selp(self):
        return self.sources(self.type, self.type, "pred") + self.put(self.operands[0], self.type, "c ? a : b")

    def write_shl(self):
        shifted = f"(wide)a {'<<' if self.name == 'shl' else '>>'} (b < 64 ? b : 64)"
        return self.sources(self.type, "u32") + self.put(self.operands[0], self.type, shifted)

    write_shr = write_shl

    def write_shf(self):
        count = "(c & 31)" if "wrap" in self.words else "(c < 32 ? c : 32)"
        shift = f"<< {count} >> 32" if "l" in self.words else f">> {count}"
        return self.sources() + self.put(self.operands[0], "u32", f"((u64)b << 32 | a) {shift}")

    def write_bfe(self):
        value = "(s64)(field(a, b, c) << (64 - c)) >> (64 - c)" if self.type[0] == "s" else "field(a, b, c)"
        return self.sources(self.type, "u8", "u8") + self.put(self.operands[0], self.type, f"c ? {value} : 0")

    def write_bfi(self):
        return (self.sources(self.type, self.type, "u8", "u8") +
                self.put(self.operands[0], self.type, "(b & ~(field(~0ULL, 0, d) << c)) | field(a, 0, d) << c"))

    def write_prmt(self):
        return self.sources() + self.put(self.operands[0], "u32", "permuted((u64)b << 32 | a, c)")

    def write_shfl(self):
        target, _, valid = self.operands[0].partition("|")
        in_range = "lane >= last" if "up" in self.words else "lane <= last"
        return ("{" + self.sources("u32", "s32", "s32") +
                "b &= 31; s32 own = t->laneid, mask = c >> 8 & 31, first = own & mask, last = first | (c & 31 & ~mask);"
                f"s32 lane = {self.word_in(SHUFFLES)}; t->offered = a; t->source = {in_range} ? lane : own;" +
                self.put(valid or "_", "pred", in_range) + "}" + self.names.wait("host_in_warp") +
                self.put(target, "u32", "t->received"))

    def write_bar(self):
        if "sync" not in self.words:
            raise NotImplementedError(self.text)
        return self.names.wait("host_in_warp" if "warp" in self.words else "host_at_barrier")

    write_barrier = write_bar

    def write_call(self):
        (function,) = (each for each in self.operands if "(" not in each)
        parameters = re.findall(r"[^(),\s]+", " ".join(each for each in self.operands if "(" in each))
        return f"{self.names.symbol(function)}(t, (void *[]){{{', '.join(map(self.names.symbol, parameters)) or 0}}});"

    def write_bra(self):
        return f"goto {self.names.symbol(self.operands[0])};"

    def write_ret(self):
        return "return host_done;"

    write_exit = write_ret

    def write_trap(self):
        return "abort();"

    def write_membar(self):
        return ""

    write_fence = write_membar
