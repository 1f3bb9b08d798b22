package duppy.integration.modules;

import java.io.File;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the modules that this build has just made, as jars or as folders of classes. */
final class Library {
  static final List<String> POOLS =
      List.of("duppy.pool.domains", "duppy.pool.threads", "duppy.pool.growing");

  /** What a program may need at run time: all but the testkit. */
  static final List<String> RUNTIME =
      Stream.concat(Stream.of("duppy.api", "duppy.io.nio"), POOLS.stream()).toList();

  static final List<String> ALL =
      Stream.concat(RUNTIME.stream(), Stream.of("duppy.testkit")).toList();

  static final Path CHECKOUT = Path.of(System.getProperty("checkout"));

  private Library() {}

  static Path path(String module) {
    return onClassPath(CHECKOUT.resolve(module).resolve("target").toString() + File.separator);
  }

  static ModuleReference reference(String module) {
    return ModuleFinder.of(path(module)).find(module).orElseThrow();
  }

  /** Returns the entry of this JVM's class path whose name contains {@code part}. */
  static Path onClassPath(String part) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.contains(part))
        .map(Path::of)
        .findFirst()
        .orElseThrow(() -> new AssertionError(part + " is not on the class path"));
  }
}
