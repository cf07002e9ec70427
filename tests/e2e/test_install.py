"""The installed product, used with no checkout: from the .deb, and through FetchContent."""
import os
import re
import shutil
import subprocess

from common import BUILD, ROOT, Case, main


def sh(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout


class Installed(Case):
    def check_example(self, output):
        rows = [line.split(None, 2) for line in output.splitlines()]
        self.assertEqual(len(rows), 20)
        self.assertEqual({row[2] for row in rows}, {"counted", "scaled"})
        self.assertAlmostEqual(int(rows[0][0]) / 6e8, 1, delta=0.001)  # 0.2 s at 3 GHz

    def build_and_test(self, source, *options):
        build = self.dir / "user-build"
        sh("cmake", "-S", source, "-B", build, *options)
        sh("cmake", "--build", build, "-j2")
        self.check_example(sh(build / "count", "intel-skylake"))
        tests = sh("ctest", "--test-dir", build)
        self.assertIn("pmusim.sim.silent-zero-group", tests)
        self.assertIn(" 0 tests failed", tests)

    def test_the_example_on_both_backends(self):
        self.check_example(sh(BUILD / "tests/example_count", "intel-skylake"))
        self.assertRegex(sh(BUILD / "tests/example_count"), r"task-clock\S* +(counted|not supported)")

    def test_only_the_api_is_exported(self):
        declared = set(re.findall(r"\b(pmusim_\w+)\(", (ROOT / "include/pmusim/pmusim.h").read_text()))
        self.assertEqual(set(re.findall(r" T (\S+)", sh("nm", "-D", BUILD / "libpmusim.so"))), {name + "@@PMUSIM_1.0" for name in declared})
        self.assertEqual(set(re.findall(r" [TDBR] (\S+)", sh("nm", BUILD / "libpmusim.a"))), declared)

    def test_the_debian_package(self):
        if not shutil.which("dpkg-deb"):
            self.skipTest("dpkg is not installed")
        sh("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir)
        sh("dpkg-deb", "-x", next(self.dir.glob("*.deb")), self.dir / "root")
        prefix = self.dir / "root/usr"
        self.assertIn(" 0 failed, 0 skipped", sh(prefix / "bin/pmusim", "run", prefix / "share/pmusim/scenarios", cwd=self.dir))
        self.assertTrue(list((prefix / "share/man/man1").glob("pmusim.1*")))
        self.build_and_test(prefix / "share/pmusim/examples", f"-DCMAKE_PREFIX_PATH={prefix}")
        libraries = next(prefix.rglob("pmusim.pc")).parents[1]
        environment = {**os.environ, "PKG_CONFIG_PATH": str(libraries / "pkgconfig"), "LD_LIBRARY_PATH": str(libraries)}
        flags = sh("pkg-config", "--cflags", "--libs", "pmusim", env=environment).split()
        sh("cc", prefix / "share/pmusim/examples/count.c", "-o", self.dir / "count", *flags)
        self.check_example(sh(self.dir / "count", "intel-skylake", env=environment))

    def test_fetch_content(self):
        origin = self.dir / "origin"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".git", "build", "build-*", "tests"))
        for command in "init -q -b main", "add -A", "-c user.name=test -c user.email=test@invalid commit -qm copy":
            sh("git", *command.split(), cwd=origin)
        shutil.copytree(ROOT / "examples", self.dir / "user")
        sh("cmake", "-S", self.dir / "user", "-B", self.dir / "user-build", f"-DPMUSIM_GIT=file://{origin}")
        shutil.rmtree(origin)
        self.build_and_test(self.dir / "user", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON")


if __name__ == "__main__":
    main()
