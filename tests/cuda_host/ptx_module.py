"""A module of PTX as a C file: its variables, its functions, and the table by which the runtime finds them."""

import json
import re

from ptx_instructions import Instruction

FUNCTION = re.compile(r"(?:\.\w+\s+)*?\.(entry|func)\s+(\([^)]*\))?\s*([\w$]+)\s*(\([^)]*\))?[^{;]*[{;]")
VARIABLE = re.compile(r"(\.extern\s+)?(?:\.\w+\s+)*?\.(global|const|shared|local|param)\s+(?:\.align \d+\s+)?"
                      r"\.[usbf](\d+)\s+([\w$]+)(?:\[(\d*)\])?(?:\s*=\s*([^;]*))?")


def symbol(name):
    return "ptx_" + name.replace("$", "_S").replace("%", "_P")


def literal(text):
    """Its raw bits, or None if it is no number."""
    if re.fullmatch(r"0[fFdD][0-9a-fA-F]+", text):
        return f"0x{text[2:]}ULL"
    return f"{text.rstrip('U')}ULL" if re.fullmatch(r"-?(0x[0-9a-fA-F]+|\d+)U?", text) else None


def bytes_of(declaration):
    return int(declaration[3]) // 8 * int(declaration[5] or 1)


class Function:
    """A kernel that waits keeps its registers in a struct, and returns. Its next call jumps to where it was."""

    symbol = staticmethod(symbol)

    def __init__(self, module, head, body):
        self.module = module
        self.is_kernel = head[1] == "entry"
        self.name = head[3]
        self.parameters = re.findall(r"([\w$]+)(?:\[\d*\])?\s*[,)]", (head[2] or "") + (head[4] or ""))
        self.arrays = {}
        self.registers = set()
        self.scopes = [set()]
        self.waits = 0
        self.lines = [self.statement(" ".join(each.split())) for each in body.split(";")]

    def bits(self, text):
        if special := re.fullmatch(r"%(n?tid|n?ctaid)\.([xyz])|%laneid", text):
            return f"t->{special[1]}[{'xyz'.index(special[2])}]" if special[1] else "t->laneid"
        if number := literal("32" if text == "WARP_SZ" else text):
            return number
        if text in self.module.shared:
            return self.module.shared[text]
        if text in self.arrays or text in self.parameters or text in self.module.variables:
            return f"(u64){symbol(text)}"
        depth = max((depth for depth, names in enumerate(self.scopes) if text in names), default=0)
        self.registers.add(f"{symbol(text)}_{depth}")
        return f"R({symbol(text)}_{depth})"

    def wait(self, reason):
        if not self.is_kernel:
            raise NotImplementedError(f"{self.name} waits for other threads, and is not inlined")
        self.waits += 1
        return f"t->resume = {self.waits}; return {reason}; resume_{self.waits}:;"

    def statement(self, text):
        labels = ""
        while start := re.match(r"[{}]\s*|([\w$]+):\s*", text):
            labels += f"{symbol(start[1])}:;" if start[1] else ""
            if start[0].startswith("{"):
                self.scopes.append(set())
            elif start[0].startswith("}"):
                self.scopes.pop()
            text = text[start.end():]
        if text.startswith(".reg"):
            self.scopes[-1].update(re.findall(r"[^\s,]+", text))
        if declaration := VARIABLE.match(text):
            if declaration[2] == "shared":
                self.module.declare(declaration)
            else:
                self.arrays[declaration[4]] = max(self.arrays.get(declaration[4], 0), bytes_of(declaration))
        if not text or text.startswith("."):
            return labels
        guard, text = re.match(r"(?:@(\S+) )?(.*)", text).groups()
        instruction = Instruction(text, self)
        condition = f"if ({instruction.get(guard, 'pred')})" if guard else ""
        return f"{labels}{condition}{{{instruction.to_c()}}}"

    def to_c(self):
        name = symbol(self.name)
        registers = "".join(f"u64 {each};" for each in sorted(self.registers))
        arrays = "".join(f"_Alignas(16) char {symbol(each)}[{size}];" for each, size in self.arrays.items())
        start = "".join(f"void *{symbol(each)} = arguments[{i}];" for i, each in enumerate(self.parameters))
        if self.waits:
            start += (f"struct {name} *r = t->registers;" +
                      "".join(f"void *{symbol(each)} = r->{symbol(each)};" for each in self.arrays) +
                      "".join(f"if (t->resume == {i + 1}) goto resume_{i + 1};" for i in range(self.waits)))
        return "\n".join([f"struct {name} {{{registers + arrays if self.waits else ''}}};",
                          f"#define R(name) {'r->' if self.waits else ''}name",
                          f"static enum host_stop {name}(struct host_thread *t, void **arguments) {{",
                          start if self.waits else registers + arrays + start, *self.lines,
                          "return host_done; }", "#undef R"])


class Module:
    def __init__(self, ptx):
        self.ptx = ptx
        self.variables = {}
        self.shared = {}
        self.shared_bytes = 0
        self.functions = []
        self.declared = []
        text = re.sub(r"//.*|^\s*\.(version|target|address_size|file|loc)\b.*", "", ptx, flags=re.M)
        at = 0
        while (at := re.compile(r"[\s;]*").match(text, at).end()) < len(text):
            if head := FUNCTION.match(text, at):
                at = self.add_function(head, text)
            elif declaration := VARIABLE.match(text, at):
                self.declare(declaration)
                at = declaration.end()
            else:
                raise NotImplementedError(text[at:at + 80])

    def add_function(self, head, text):
        self.declared.append(head[3])
        if head[0].endswith(";"):
            return head.end()
        depth = 1
        for brace in re.compile(r"[{}]").finditer(text, head.end()):
            if (depth := depth + (1 if brace[0] == "{" else -1)) == 0:
                self.functions.append(Function(self, head, text[head.end():brace.start()]))
                return brace.end()
        raise NotImplementedError(f"{head[3]} has no end")

    def declare(self, declaration):
        """An address in shared memory is an offset. The memory whose size a launch gives comes last."""
        name = declaration[4]
        if declaration[2] != "shared":
            values = [literal(each) or f"(u64){symbol(re.sub(r'generic|[()]', '', each))}"
                      for each in re.findall(r"[^{},\s]+", declaration[6] or "0")]
            self.variables[name] = (f"static _Alignas(16) u{declaration[3]} {symbol(name)}[{declaration[5] or 1}] = "
                                    f"{{{', '.join(values)}}};")
        elif declaration[1]:
            self.shared[name] = "SHARED_BYTES"
        else:
            self.shared[name] = str(self.shared_bytes)
            self.shared_bytes += -(-bytes_of(declaration) // 16) * 16

    def to_c(self):
        signature = "static enum host_stop {}(struct host_thread *t, void **arguments)".format
        missing = set(self.declared) - {function.name for function in self.functions}
        symbols = [f'{{"{name}", {symbol(name)}, 0, sizeof {symbol(name)}}},' for name in self.variables]
        symbols += [f'{{"{each.name}", 0, {symbol(each.name)}, sizeof(struct {symbol(each.name)})}},'
                    for each in self.functions if each.is_kernel]
        return "\n".join([
            '#include "translated.h"', f"#define SHARED_BYTES {self.shared_bytes}", *self.variables.values(),
            *(signature(symbol(name)) + ";" for name in self.declared),
            *(f'{signature(symbol(name))} {{ fputs("a kernel calls {name}\\n", stderr); abort(); }}'
              for name in missing),
            *(function.to_c() for function in self.functions),
            f"static const struct host_symbol symbols[] = {{{''.join(symbols)} {{0}}}};",
            f"static const struct host_module module = {{{json.dumps(self.ptx)}, SHARED_BYTES, symbols}};",
            "__attribute__((constructor(101))) static void start(void) { host_add_module(&module); }", ""])
