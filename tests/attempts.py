"""What students might hand in: for each function, a right one unlike ours, and faulty ones.

A fault is a piece of our solution and what replaces it, or else a whole new body.
"""

FAULTS = {
    "derivatives": {
        "axes swapped": ("return across, down", "return down, across"),
        "no cast": ("first.astype(float), second.astype(float)", "first, second"),
        "first frame only": ("(first + second) / 2", "first"),
        "time backwards": ("second - first", "first - second"),
        "forward differences": (
            "np.gradient((first + second) / 2)",
            "(np.diff((first + second) / 2, axis=k, append=0) for k in (0, 1))",
        ),
        "edges left at zero": ("return across", "across[:, [0, -1]] = 0; return across"),
    },
    "neighbour_mean": {
        "wraps": ('"edge"', '"wrap"'),
        "mirrors": ('"edge"', '"reflect"'),
        "pads with zeros": ('"edge"', '"constant"'),
        "counts itself": ("2:]) / 4", "2:] + flow) / 5"),
        "keeps the flow's type": ("2:]) / 4", "2:]).__truediv__(4).astype(flow.dtype)"),
        "works in place": ("return (vertical", "flow[:] = 0; return (vertical"),
    },
    "horn_schunck": {
        "alpha not squared": ("alpha**2", "alpha"),
        "wrong sign": ("mean - gradient", "mean + gradient"),
        "ignores rounds": ("range(rounds)", "range(300)"),
        "a round too many": ("range(rounds)", "range(rounds + 1)"),
        "old flow in the constraint": ("(gradient * mean)", "(gradient * flow)"),
        "stops early": ("range(rounds)", "range(min(rounds, 20))"),
    },
    "deal_folds": {
        "deals rows": ("np.unique(groups[rows], return_inverse=True)[1]", "np.arange(rows.sum())"),
        "ignores classes": "return np.unique(groups, return_inverse=True)[1] % count",
        "four folds at most": ("% count", "% min(count, 4)"),
        "group's number": "return groups.astype(int) % count",
        "from one": ("return folds", "return folds + 1"),
        "remainder in the last": (
            "np.unique(groups[rows], return_inverse=True)[1] % count",
            "np.minimum((k := np.unique(groups[rows], return_inverse=True)[1])"
            " // max((k.max() + 1) // count, 1), count - 1)",
        ),
    },
    "held_out_answers": {
        "trains on all": ("folds != fold", "folds >= 0"),
        "leaves one out": ("folds != fold", "(row != X).any(axis=1)"),
        "city blocks": ("- row, axis=1)", "- row, 1, axis=1)"),
        "labels cut short": ("np.array(answers)", "np.array(answers, 'U1')"),
        "index into all rows": ("labels[training][nearest]", "labels[nearest]"),
        "in the folds' order": ("np.array(answers)", "np.array(answers)[np.argsort(folds)]"),
    },
    "balanced_rate": {
        "plain rate": "return np.mean(labels == answers)",
        "precision": ("answers[labels == label] == label", "labels[answers == label] == label"),
        "classes from answers": ("np.unique(labels)", "np.intersect1d(labels, answers)"),
        "median": ("return np.mean(", "return np.median("),
        "two classes": ("np.unique(labels)", "np.unique(labels)[:2]"),
    },
    "bootstrap_interval": {
        "90%": ("[2.5, 97.5]", "[5, 95]"),
        "99%": ("[2.5, 97.5]", "[0.5, 99.5]"),
        "draws rows": ("np.unique(groups, return_inverse=True)[1]", "np.arange(len(groups))"),
        "mean of groups": (
            "hits[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)",
            "(hits / sizes)[drawn].mean(axis=1)",
        ),
        "fixed divisor": ("sizes[drawn].sum(axis=1)", "sizes.sum()"),
        "no seed": ("default_rng(seed)", "default_rng()"),
        "ignores draws": ("(draws, ", "(2000, "),
        "normal interval": (
            "return np.percentile(hits[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])",
            "r = hits[drawn].sum(1) / sizes[drawn].sum(1);"
            " return r.mean() - 1.96 * r.std(), r.mean() + 1.96 * r.std()",
        ),
    },
    "residual_sums": {
        "city blocks": ("(residuals**2)", "abs(residuals)"),
        "integer sums": ("len(codebook))])", "len(codebook))]).astype(int)"),
        "codebook's type": ("len(codebook))])", "len(codebook))]).astype(codebook.dtype)"),
        "two dimensions": ("(residuals**2)", "(residuals[..., :2] ** 2)"),
        "squares the sum": ("(residuals**2).sum(axis=2)", "(residuals.sum(axis=2) ** 2)"),
        "arrows reversed": ("descriptors[:, None] - codebook", "codebook - descriptors[:, None]"),
        "means": ("k].sum(axis=0)", "k].sum(axis=0) / max((nearest == k).sum(), 1)"),
    },
    "tame": {
        "matrix norm": ("norm(roots)", "norm(roots.reshape(sums.shape), 2)"),
        "norm of each column": (
            "roots / max(np.linalg.norm(roots), 1e-12)",
            "(roots.reshape(sums.shape) / (np.sqrt(abs(sums).sum(axis=0)) + 1e-12)).ravel()",
        ),
        "no sign": ("np.sign(sums) * ", ""),
        "columns end to end": (".ravel()", ".ravel('F')"),
        "divides by zero": ("max(np.linalg.norm(roots), 1e-12)", "np.linalg.norm(roots)"),
        "never enlarges": ("1e-12", "1"),
    },
    "Vlad": {
        "first recording": ("np.concatenate(recordings)", "recordings[0]"),
        "no seed": (", random_state=0", ""),
        "refits": ("return np.array([tame", "self.fit(recordings); return np.array([tame"),
        "untamed": ("tame(residual_sums(", "np.ravel(residual_sums("),
        "fits once": (
            "kmeans = K",
            "if hasattr(self, 'codebook_'): return self\n        kmeans = K",
        ),
        "a sample": ("np.concatenate(recordings)", "np.concatenate(recordings)[::4]"),
    },
    "pair_costs": {
        "squares": ("axis=2)", "axis=2) ** 2"),
        "city blocks": ("axis=2)", "ord=1, axis=2)"),
        "transposed": ("axis=2)", "axis=2).T"),
        "two signals": (
            "phrase[:, None] - performance",
            "(phrase[:, None] - performance)[..., :2]",
        ),
        "phrase's type": ("axis=2)", "axis=2).astype(phrase.dtype)"),
        "root of a negative": (
            "a, b = phrase, performance\n"
            "return np.sqrt((a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T)"
        ),
    },
    "cheapest_totals": {
        "wraps": ("[np.inf, np.inf]", "totals[row - 1, -2:]"),
        "a large number": ("[np.inf, np.inf]", "[1e6, 1e6]"),
        "never hurries": (", above[:-2]]", "]"),
        "never waits": ("[above[2:], ", "["),
        "overwrites": ("costs.astype(float)", "np.asarray(costs, float)"),
        "forgets": ("totals[row - 1]]", "costs[row - 1]]"),
    },
    "cheapest_path": {
        "upside down": ("columns[::-1]", "columns"),
        "ends in the corner": ("totals[-1].argmin()", "totals.shape[1] - 1"),
        "negative slice": ("max(columns[-1] - 2, 0)", "columns[-1] - 2"),
        "never hurries": ("- 2, 0)", "- 1, 0)"),
        "each row's least": "return totals.argmin(axis=1)",
        "searches the whole row": (
            "first + row[first : columns[-1] + 1].argmin()",
            "list(row).index(row[first : columns[-1] + 1].min())",
        ),
    },
    "surprising": {
        "variance for deviation": ("k**2 * variance", "(k * variance) ** 2"),
        "k not squared": ("k**2", "k"),
        "at the threshold": (" > ", " >= "),
        "largest channel": (".sum(axis=2)", ".max(axis=2)"),
        "ones and zeros": "return 1 * (((frame - mean) ** 2).sum(axis=2) > k**2 * variance)",
        "one variance": ("* variance", "* variance.mean()"),
        "city blocks": ("((frame - mean) ** 2).sum(axis=2)", "abs(frame - mean).sum(axis=2) ** 2"),
    },
    "running_masks": {
        "all pixels learn": ("rate * ~masks[-1]", "rate + 0 * masks[-1]"),
        "ignores rate": ("rate * ~", "0.05 * ~"),
        "mean first": ("(change**2).sum", "((change * (1 - rate)) ** 2).sum"),
        "ones and zeros": ("np.array(masks)", "np.array(masks, float)"),
        "no floor": ("variance), least)", "variance), 0)"),
        "overwrites": ("background.astype(float)", "np.asarray(background, float)"),
        "all or no pixels learn": ("~masks[-1],", "np.full(variance.shape, ~masks[-1].any()),"),
    },
    "looks_like_shadow": {
        "wrong angle": ("np.radians(degrees)", "np.radians(9 * degrees)"),
        "ignores degrees": ("np.radians(degrees)", "np.radians(6)"),
        "overflows": ("frame.astype(float)", "frame"),
        "ones and zeros": ("return dimmed &", "return 1 * dimmed &"),
        "no darkest": ("(darkest * lit < seen) & ", ""),
        "sums for lengths": (
            "dimmed = (",
            "seen, lit = frame.sum(axis=2), background.sum(axis=2); dimmed = (",
        ),
    },
    "move": {
        "no division": (" / lifted[:, 2:]", ""),
        "transposed": ("H.T", "H"),
        "one divisor": ("lifted[:, 2:]", "H[2, 2]"),
        "unsigned divisor": ("lifted[:, 2:]", "abs(lifted[:, 2:])"),
        "points' type": (
            "lifted[:, :2] / lifted[:, 2:]",
            "(lifted[:, :2] / lifted[:, 2:]).astype(points.dtype)",
        ),
    },
    "fit_homography": {
        "backwards": ("zip(sources, targets)", "zip(targets, sources)"),
        "four pairs": ("zip(sources, targets)", "zip(sources[:4], targets)"),
        "a column of V": ("[2][-1]", "[2][:, -1]"),
        "reduced SVD": ("svd(rows)", "svd(rows, full_matrices=False)"),
        "wrong sign": ("-q * y, -q]", "-q * y, q]"),
        "last entry is 1": (
            "np.linalg.svd(rows)[2][-1]",
            "np.append(np.linalg.lstsq(np.array(rows)[:, :8], -np.array(rows)[:, 8])[0], 1)",
        ),
    },
    "warp": {
        "not inverted": ("np.linalg.inv(H)", "H"),
        "floors": ("np.rint", "np.floor"),
        "rounds towards zero": ("np.rint(", "(0.5 + "),
        "negative indices": ("(x >= 0) & ", "(x >= -mask.shape[1]) & "),
        "no perspective": (
            "np.linalg.inv(H)",
            "np.linalg.inv(H) * [[1], [1], [0]] + np.diag([0, 0, 1])",
        ),
        "floats": ("len(pixels), bool", "len(pixels)"),
    },
    "entropy_image": {
        "nats": ("np.log2", "np.log"),
        "no limit": ("np.clip(energy.astype(float), 1e-12, 1 - 1e-12)", "energy"),
        "clips in float32": ("energy.astype(float)", "energy"),
        "clips too much": ("1e-12", "1e-3"),
        "one term": (" - (1 - p) * np.log2(1 - p)", ""),
        "two dimensions": (
            "out = np.zeros(energy.shape)\n"
            "for y, x in np.ndindex(energy.shape[:2]):\n"
            "    if 0 < (p := float(energy[y, x])) < 1:\n"
            "        out[y, x] = -p * np.log2(p) - (1 - p) * np.log2(1 - p)\n"
            "return out"
        ),
    },
    "ranks": {
        "from zero": ("return 1 + ", "return "),
        "argsort for rank": (
            "(nearest < own[:, None]).sum(axis=1)",
            "nearest.argsort(axis=1)[probes[:, None] == people]",
        ),
        "first walk": (".min(axis=1)", "[:, 0]"),
        "mean walk": (".min(axis=1)", ".mean(axis=1)"),
        "a list": (
            "1 + (nearest < own[:, None]).sum(axis=1)",
            "list(1 + (nearest < own[:, None]).sum(1))",
        ),
        "probe i is person i": ("nearest[probes[:, None] == people]", "nearest.diagonal()"),
        "ranks walks": ("(nearest < own", "(distances < own"),
    },
    "mistakes": {
        "strict accept": ("<= thresholds", "< thresholds"),
        "loose reject": ("> thresholds", ">= thresholds"),
        "share of all": (
            "thresholds).mean(axis=0)",
            "thresholds).sum(0) / (len(genuine) + len(impostor))",
        ),
        "sorts thresholds": ("accepts = (", "thresholds = np.sort(thresholds); accepts = ("),
        "sorts in place": ("accepts = (", "impostor.sort(); accepts = ("),
    },
    "describe": {
        "divides by zero": (" + 1e-9", ""),
        "looks alone": "return frames.mean(axis=(0, 2))",
        "a value a frame": "return np.diff(frames.mean(axis=(1, 2)))",
        "a value a column": "return np.abs(np.diff(1.0 * frames, axis=0)).mean(axis=(0, 1))",
        "long clips only": ("range(1, 40, 2)", "range(1, 55, 2)"),
        "unseeded": ("frames.astype", "np.random.default_rng().permutation(frames).astype"),
    },
    "classifier": {
        "no classifier": ("RidgeClassifier(alpha=10)", "StandardScaler()"),
        "a class": "from sklearn.svm import SVC\nreturn SVC",
        "five neighbours": "from sklearn.neighbors import KNeighborsClassifier as K\nreturn K()",
        "unseeded": "from sklearn.tree import ExtraTreeClassifier as T\nreturn T()",
        "a regressor": "from sklearn.linear_model import Ridge\nreturn Ridge()",
    },
}

#: Right answers, with other algorithms, loops, float32, warnings and helpers of their own.
RIGHT = """
def derivatives(first, second):
    a, b = np.float32(first), np.float32(second)
    p = np.pad((a + b) / 2, 1, "reflect", reflect_type="odd")
    return (p[1:-1, 2:] - p[1:-1, :-2]) / 2, (p[2:, 1:-1] - p[:-2, 1:-1]) / 2, b - a

def neighbour_mean(flow):
    y, x = np.indices(flow.shape[1:])
    steps = [(0, 1), (0, -1), (1, 0), (-1, 0)]
    return sum(flow[:, (y + i).clip(0, y.max()), (x + j).clip(0, x.max())] for i, j in steps) / 4

def horn_schunck(first, second, alpha=10.0, rounds=300):
    X, Y, T = derivatives(first, second)
    u = v = np.zeros(first.shape)
    for _ in range(rounds):
        u, v = neighbour_mean(np.stack([u, v]))
        p, q, r = X * X + alpha**2, X * Y, Y * Y + alpha**2
        s, t = alpha**2 * u - X * T, alpha**2 * v - Y * T
        u, v = (r * s - q * t) / (p * r - q * q), (p * t - q * s) / (p * r - q * q)
    return np.stack([u, v])

def deal_folds(labels, groups, count=3):
    order = [group for _, group in sorted(set(zip(labels, groups)), reverse=True)]
    return np.array([order.index(group) % count for group in groups])

def held_out_answers(X, labels, folds):
    answers = labels.copy()
    for fold in set(folds):
        test = folds == fold
        answers[test] = labels[~test][((X[test, None] - X[~test]) ** 2).sum(-1).argmin(1)]
    return answers

def balanced_rate(labels, answers):
    from sklearn.metrics import recall_score
    return recall_score(labels, answers, labels=np.unique(labels), average="macro")

def bootstrap_interval(right, groups, draws=2000, seed=0):
    import random
    chance, parts = random.Random(seed), [right[groups == g] for g in np.unique(groups)]
    rates = sorted(np.concatenate(chance.choices(parts, k=len(parts))).mean() for _ in range(draws))
    return rates[int(0.025 * draws)], rates[int(0.975 * draws)]

def residual_sums(descriptors, codebook):
    nearest = ((codebook**2).sum(1) - 2 * descriptors @ codebook.T).argmin(1)
    member = np.eye(len(codebook))[nearest]
    return member.T @ descriptors - member.sum(0)[:, None] * codebook

def tame(sums):
    flat = sums.flatten()
    roots = np.where(flat < 0, -np.sqrt(-flat), np.sqrt(flat))
    return roots / (np.sqrt(roots @ roots) + 1e-8)

class Vlad(TransformerMixin, BaseEstimator):
    def __init__(self, words=8):
        self.words = words
    def fit(self, recordings, labels=None):
        self.kmeans_ = KMeans(self.words, init="random", n_init=3, random_state=42)
        self.codebook_ = self.kmeans_.fit(np.vstack(recordings)).cluster_centers_
        return self
    def transform(self, recordings):
        return np.float32([tame(residual_sums(r, self.codebook_)) for r in recordings])

def pair_costs(phrase, performance):
    squares = (phrase**2).sum(1)[:, None] + (performance**2).sum(1) - 2 * phrase @ performance.T
    return np.sqrt(squares.clip(0))

def cheapest_totals(costs):
    totals = costs.copy()
    for i in range(1, len(costs)):
        for j in range(costs.shape[1]):
            totals[i, j] += min(totals[i - 1, j - step] for step in range(3) if step <= j)
    return totals

def cheapest_path(totals):
    path, choices = [], range(totals.shape[1])
    for row in totals[::-1]:
        path.insert(0, min(reversed(choices), key=lambda j: row[j]))
        choices = range(max(path[0] - 2, 0), path[0] + 1)
    return path

def surprising(frame, mean, variance, k=3.0):
    return np.linalg.norm(np.float32(frame) - mean, axis=-1) > k * np.sqrt(variance)

def running_masks(frames, background, rate=0.05, least=50.0):
    mean, variance = 1.0 * background, least * np.ones(frames.shape[1:3])
    masks = np.empty(frames.shape[:3], bool)
    for t, frame in enumerate(frames):
        masks[t] = surprising(frame, mean, variance)
        calm = ~masks[t]
        square = ((frame[calm] - mean[calm]) ** 2).sum(-1)
        variance[calm] = ((1 - rate) * variance[calm] + rate * square).clip(least)
        mean[calm] = (1 - rate) * mean[calm] + rate * frame[calm]
    return masks

def looks_like_shadow(frame, background, darkest=0.3, lightest=0.9, degrees=6.0):
    a, b = frame / 255, background / 255
    m, n = np.sqrt((a * a).sum(-1)), np.sqrt((b * b).sum(-1))
    angle = np.degrees(np.arccos(((a * b).sum(-1) / m / n).clip(-1, 1)))
    return (m / n >= darkest) & (m / n <= lightest) & (angle <= degrees)

def move(H, points):
    return (points @ H[:2, :2].T + H[:2, 2]) / (points @ H[2, :2] + H[2, 2])[:, None]

def lift(points):
    return np.c_[points, np.ones(len(points))]

def fit_homography(sources, targets):
    a, b = (np.c_[np.eye(3, 2), [*-p.mean(0), p.std()]] for p in (sources, targets))
    s, t = lift(move(a, sources)), move(b, targets)
    M = np.block([[s, 0 * s, -t[:, :1] * s], [0 * s, s, -t[:, 1:] * s]])
    return np.linalg.inv(b) @ np.linalg.eigh(M.T @ M)[1][:, 0].reshape(3, 3) @ a

def warp(mask, H, shape):
    y, x = np.indices(shape)
    a, b, c = np.tensordot(np.linalg.inv(H), [x, y, 1 + 0 * x], 1)
    x, y = (np.floor(each / c + 1.5).astype(int) for each in (a, b))
    return np.pad(mask, 1)[y.clip(0, len(mask) + 1), x.clip(0, mask.shape[1] + 1)]

def entropy_image(energy):
    print("entropy of", energy.shape)
    return np.nan_to_num(-energy * np.log2(energy) - (1 - energy) * np.log2(1 - energy))

def ranks(distances, probes, gallery):
    nearer = [row < row[gallery == name].min() for row, name in zip(distances, probes)]
    return np.array([len(set(gallery[each])) + 1 for each in nearer])

def mistakes(genuine, impostor, thresholds):
    return np.array([[np.mean(impostor <= t), np.mean(genuine > t)] for t in thresholds]).T

def describe(frames):
    history = np.zeros(frames.shape[1:])
    for before, after in zip(frames, frames[1:]):
        history = np.where(abs(1.0 * after - before) > 20, 1, 0.9 * history)
    return list(history.mean(axis=1))

def classifier():
    from sklearn.ensemble import RandomForestClassifier
    return RandomForestClassifier(20, random_state=1)
"""
