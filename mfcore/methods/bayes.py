"""Gibbs sampling."""

import numpy as np
from threadpoolctl import threadpool_limits

from mfcore.compiled import in_parallel
from mfcore.lanes import padded_table
from mfcore.methods.features import features
from mfcore.methods.gibbs import draw_rows
from mfcore.methods.neighbours import Neighbours
from mfcore.methods.task import Snapshot, Task
from mfcore.model.factors import Factors

X = dict(over=0.0, nu=10.0, nui=30.0, p=1.0, align=1, w0=1.0, df0=0, init=0.1, ard=1, tail=0, hook=None, a0=1.0, lam0=1.0, al0=100.0, rb=1, temper=1.0, cw=0.5, cpl=0, al1=0.001)


class Side:
    def __init__(self, nb, feats, k, nu, random):
        self.nb, self.parts, self.nu = nb, nb.parts(), nu
        self.counts = np.diff(nb.starts)
        self.rated = self.counts > 0
        self.F, self.groups = feats
        n, D = len(self.counts), k + 1
        self.D = D
        self.table = padded_table(n, k + 2)
        self.table[:, :k] = X["init"] * random.standard_normal((n, k), dtype=np.float32)
        self.table[:, D] = 1
        self.s = np.ones(n, np.float32)
        self.B = np.zeros((self.F.shape[1], D))
        self.alpha = np.full(self.F.shape[1], X["al0"])
        self.Lam = np.eye(D) * X["lam0"] * 5 * k**0.5
        self.level = 1.0
        self.avg = np.zeros((n, D), np.float32)
        self.means = np.zeros((n, D), np.float32)
        self.miss = np.zeros(n)
        self.FF = (self.F[self.rated].T @ self.F[self.rated]).astype(float)

    def sweep(self, other, key):
        D = self.D
        BL = (self.B @ self.Lam).astype(np.float32)
        typical = np.ones(D, np.float32)

        def part(i):
            rows = self.parts[i]
            r = np.random.default_rng([*key, i + 1])
            prec = padded_table(D, D + 1)
            prec[:, :D] = self.Lam
            pulls = self.F[rows] @ BL
            noise = r.standard_normal(pulls.shape, dtype=np.float32)
            self.means[rows], self.miss[rows], _ = draw_rows(self.table[rows], other.table, self.nb.of(rows), prec, pulls, self.s[rows], noise, typical, X["over"] if key[1] > 3 else 0)

        in_parallel(part, len(self.parts))
        r = np.random.default_rng([*key, 0])
        tau = r.gamma((self.nu + self.counts) / 2) / ((self.nu / self.level + self.miss + 0.001 * self.counts) / 2)
        n = self.rated.sum()
        rel = tau / self.level
        self.level = r.gamma(1 + self.counts.sum() / 2) / (1 + (rel * self.miss).sum() / 2) if key[2] == 0 else 1.0
        tau = rel * self.level
        self.rel = rel
        self.table[:, D] = np.sqrt(tau * X["temper"]) * (self.rated + 0.0) + ~self.rated

    def hyper(self, key):
        r = np.random.default_rng([*key, 9999])
        D = self.D
        x = self.table[:, :D]
        w = (self.rated * self.s)[:, None]
        if X["tail"] or X["cpl"]:
            self.FF = (self.F.T @ (self.F * w)).astype(float)
        FX = (self.F.T @ (x * w)).astype(float)
        XX = (x.T @ (x * w)).astype(float)
        from scipy.linalg import solve_triangular as st
        L = np.linalg.cholesky(self.FF + np.diag(self.alpha))
        half = st(L, FX, lower=True)
        df0 = D + X["df0"]
        S = XX - half.T @ half + np.eye(D) * X["w0"]
        df = df0 + self.rated.sum()
        A = np.tril(r.standard_normal((D, D)), -1) + np.diag(np.sqrt(r.chisquare(df - np.arange(D))))
        R = np.linalg.solve(np.linalg.cholesky(S).T, A)
        self.Lam = R @ R.T
        self.B = st(L.T, half + r.standard_normal(half.shape) @ np.linalg.inv(R))
        q = ((self.B @ R) ** 2).sum(1)
        if X["ard"]:
            self.alpha = r.gamma(X["a0"] + D / 2, size=len(q)) / (0.001 + q / 2)
        else:
            self.alpha = (r.gamma(1 + D / 2 * np.bincount(self.groups)) / (0.001 + np.bincount(self.groups, q) / 2))[self.groups]
        if X["tail"]:
            d = (((x - self.F @ self.B.astype(np.float32)) @ R.astype(np.float32)) ** 2).sum(1)
            self.s = (r.gamma((X["tail"] + D) / 2, size=len(d)) / ((X["tail"] * self.rel ** -X["cpl"] + d) / 2)).astype(np.float32)
        elif X["cpl"]:
            self.s = (self.rel ** X["cpl"]).astype(np.float32)


def train(task: Task) -> None:
    with threadpool_limits(1, "blas"):
        _train(task)


def _train(task):
    R, config = task.ratings, task.config
    k = config.k
    bu = Neighbours.group(R.user_rows, R.item_rows, task.targets, R.per_user)
    bi = Neighbours.group(R.item_rows, R.user_rows, task.targets, R.per_item)
    r = np.random.default_rng(config.seed)
    U = Side(bu, features(bu, bi, R.user_table, r, R.user_rows, R.times), k, X["nu"], r)
    I = Side(bi, features(bi, bu, R.item_table, r, R.item_rows, R.times), k, X["nui"], r)
    if task.state:
        U.avg, I.avg, U.table[:], I.table[:] = (task.state[n].copy() for n in "abcd")
    for epoch in task.epochs:
        U.sweep(I, (config.seed, epoch, 0))
        if X["hook"]:
            X["hook"](epoch, U.means, I.table)
        Iold = I.table.copy()
        I.sweep(U, (config.seed, epoch, 1))
        in_parallel(lambda s: (U, I)[s].hyper((config.seed, epoch, s)), 2)
        rate = (X["p"] + 1) / (epoch + X["p"])
        ms = {1: (U.means, Iold), 2: (U.means, I.means), 3: (U.table, I.means), 4: ((U.means + U.table[:, :k+1]) / 2, (I.means + Iold[:, :k+1]) / 2)}[X["rb"]]
        both = [np.hstack([s.avg[:, :k], m[:, :k]]) for m, s in zip(ms, (U, I))]
        roots = []
        for t, s in zip(both, (U, I)):
            g = (t.T @ (t * (s.counts ** X["cw"] * s.rated)[:, None].astype(np.float32))).astype(float)
            w, v = np.linalg.eigh(g)
            roots.append(np.sqrt(np.maximum(w, 0))[:, None] * v.T)
        mix = np.repeat([1 - rate, rate], k)
        a, sv, b = np.linalg.svd(roots[0] * mix @ roots[1].T)
        sc = 1 / np.sqrt(np.maximum(sv[:k], 1e-6 * sv[0]))
        maps = mix[:, None] * roots[1].T @ b[:k].T * sc, mix[:, None] * roots[0].T @ a[:, :k] * sc
        for t, m, s, mp in zip(both, ms, (U, I), maps):
            s.avg[:, :k] = t @ mp.astype(np.float32)
            s.avg[:, k] += np.float32(rate) * (m[:, k] - s.avg[:, k])
        ua, ia = U.avg * U.rated[:, None], I.avg * I.rated[:, None]
        f = Factors(0.0, ua[:, k].copy(), ia[:, k].copy(), ua[:, :k].copy(), ia[:, :k].copy())
        if not task.report(Snapshot(f, lambda: dict(a=U.avg, b=I.avg, c=U.table, d=I.table))):
            return
