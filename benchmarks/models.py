"""Five models of the QComp benchmark set, each in Oddly as it would first be written, and in PRISM's language."""

from typing import NamedTuple


class Model(NamedTuple):
    name: str
    oddly: str
    prism: str
    question: str


def each(template, count, joiner="\n"):
    """The template for `i` from 0, with `before` for the one before it on a ring."""
    return joiner.join(template.format(i=i, before=(i - 1) % count) for i in range(count))


def crowds(runs, size):
    oddly = f"""
    def crowds(runs, size) {{
        seen = [0] * size
        for run in 1..runs {{
            last = 0
            while true {{
                if flip(0.091) {{ seen[last] += 1; break }}
                last = d(size) - 1
                if not flip(0.8) {{ break }}
            }}
        }}
        return seen[0] > 1
    }}
    P(crowds({runs}, {size}))
    """
    prism = f"""
    dtmc
    module crowd
        left : [0..{runs}] init {runs};
        phase : [0..4] init 0;
        last : [0..{size - 1}] init 0;
        {each(f"seen{{i}} : [0..{runs}] init 0;", size)}
        [] phase=0 & left>0 -> (left'=left-1) & (last'=0) & (phase'=1);
        [] phase=0 & left=0 -> true;
        [] phase=1 -> 0.091 : (phase'=2) + 0.909 : (phase'=3);
        {each(f"[] phase=2 & last={{i}} -> (seen{{i}}'=min(seen{{i}}+1, {runs})) & (last'=0) & (phase'=0);", size)}
        [] phase=3 -> {each(f"1/{size} : (last'={{i}}) & (phase'=4)", size, " + ")};
        [] phase=4 -> 0.8 : (phase'=1) + 0.2 : (last'=0) & (phase'=0);
    endmodule
    """
    return Model(f"crowds, {runs} runs, {size} members", oddly, prism, "P=? [F seen0>1]")


def coupon(kinds, pack):
    oddly = f"""
    def collect(kinds, pack) {{
        have = [false] * kinds; packs = 0
        while not all(have) {{
            for card in repeat(pack, d(kinds) - 1) {{ have[card] = true }}
            packs += 1
        }}
        return packs
    }}
    E(collect({kinds}, {pack}))
    """
    prism = f"""
    dtmc
    formula done = {each("have{i}", kinds, " & ")};
    module collector
        opened : [0..{pack - 1}] init 0;
        {each("have{i} : bool init false;", kinds)}
        [] !done -> {each(f"1/{kinds} : (have{{i}}'=true) & (opened'=mod(opened+1, {pack}))", kinds, " + ")};
        [] done -> true;
    endmodule
    rewards "packs" opened=0 : 1; endrewards
    label "done" = done;
    """
    return Model(f"coupon, {kinds} kinds, {pack} a pack", oddly, prism, 'R=? [F "done"]')


def consensus(size, k):
    oddly = f"""
    def consensus(n, k) {{
        counter = (k + 1) * n; top = 2 * (k + 1) * n
        stage = ["flip"] * n; steps = 0
        while any(s != "done" for s in stage) {{
            who = choose([i for i in 0..n - 1 if stage[i] != "done"])
            steps += 1
            if stage[who] == "flip" {{ stage[who] = d{{"up", "down"}} }}
            else if stage[who] == "up" {{ counter += 1; stage[who] = "check" }}
            else if stage[who] == "down" {{ counter -= 1; stage[who] = "check" }}
            else {{ stage[who] = "done" if counter <= n or counter >= top - n else "flip" }}
        }}
        return steps
    }}
    best(consensus({size}, {k}))
    """
    top = 2 * (k + 1) * size
    process = f"""
    module process{{i}}
        stage{{i}} : [0..4] init 0;
        [] stage{{i}}=0 -> 0.5 : (stage{{i}}'=1) + 0.5 : (stage{{i}}'=2);
        [] stage{{i}}=1 & counter<{top} -> (counter'=counter+1) & (stage{{i}}'=3);
        [] stage{{i}}=2 & counter>0 -> (counter'=counter-1) & (stage{{i}}'=3);
        [] stage{{i}}=3 -> (stage{{i}}'=(counter<={size} | counter>={top - size}) ? 4 : 0);
    endmodule
    """
    prism = f"""
    mdp
    global counter : [0..{top}] init {top // 2};
    {each(process, size)}
    rewards "steps" true : 1; endrewards
    label "done" = {each("stage{i}=4", size, " & ")};
    """
    return Model(f"consensus, {size} processes", oddly, prism, 'Rmax=? [F "done"]')


def nand(wires, stages):
    oddly = f"""
    def nand(n, k) {{
        ones = 0
        for stage in 1..2 * k + 1 {{
            xs = ones; ys = ones; ones = 0
            for done in 0..n - 1 {{
                if stage == 1 {{ x = flip(0.9); y = flip(0.9) }}
                else {{
                    x = xs > 0; y = flip(ys / (n - done))
                    xs -= x; ys -= y
                }}
                ones += (x and y) if flip(0.02) else not (x and y)
            }}
        }}
        return ones / n < 0.1
    }}
    P(nand({wires}, {stages}))
    """
    last, reset = 2 * stages + 1, "(done'=done+1) & (both'=false) & (phase'=0)"
    prism = f"""
    dtmc
    formula left = {wires} - done;
    module unit
        stage : [1..{last}] init 1;
        done : [0..{wires}] init 0;
        phase : [0..2] init 0;
        xs : [0..{wires}] init 0;
        ys : [0..{wires}] init 0;
        ones : [0..{wires}] init 0;
        both : bool init false;
        [] phase=0 & left>0 & stage=1 -> 0.81 : (both'=true) & (phase'=1) + 0.19 : (phase'=1);
        [] phase=0 & left>0 & stage>1 & ys<=left ->
            ys/max(left, 1) : (both'=xs>0) & (xs'=max(xs-1, 0)) & (ys'=max(ys-1, 0)) & (phase'=1)
            + 1-ys/max(left, 1) : (xs'=max(xs-1, 0)) & (phase'=1);
        [] phase=1 & left>0 & ones<{wires} ->
            0.02 : (ones'=ones+(both ? 1 : 0)) & {reset} + 0.98 : (ones'=ones+(both ? 0 : 1)) & {reset};
        [] phase=0 & left=0 & stage<{last} -> (stage'=stage+1) & (xs'=ones) & (ys'=ones) & (ones'=0) & (done'=0);
        [] phase=0 & left=0 & stage={last} -> (phase'=2);
        [] phase=2 -> true;
    endmodule
    """
    return Model(f"nand, {wires} wires, {stages} stages", oddly, prism, f"P=? [F phase=2 & 10*ones<{wires}]")


def herman(size):
    oddly = f"""
    def herman(n) {{
        bits = [0] * n; steps = 0
        while count(bits[i] == bits[i - 1] for i in 0..n - 1) > 1 {{
            bits = [d{{0, 1}} if bits[i] == bits[i - 1] else bits[i - 1] for i in 0..n - 1]
            steps += 1
        }}
        return steps
    }}
    E(herman({size}))
    """
    process = """
    module process{i}
        bit{i} : [0..1] init 0;
        [step] bit{i}=bit{before} -> 0.5 : (bit{i}'=0) + 0.5 : (bit{i}'=1);
        [step] bit{i}!=bit{before} -> (bit{i}'=bit{before});
    endmodule
    """
    prism = f"""
    dtmc
    {each(process, size)}
    rewards "steps" true : 1; endrewards
    label "stable" = {each("(bit{i}=bit{before} ? 1 : 0)", size, " + ")} = 1;
    """
    return Model(f"herman, {size}", oddly, prism, 'R=? [F "stable"]')


MODELS = [crowds(6, 20), coupon(15, 4), consensus(6, 2), nand(40, 4), herman(11)]
