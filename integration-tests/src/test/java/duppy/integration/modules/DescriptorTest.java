package duppy.integration.modules;

import static java.lang.module.ModuleDescriptor.Requires.Modifier.STATIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleDescriptor.Provides;
import java.lang.module.ModuleDescriptor.Requires;
import java.lang.module.ModuleReader;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the modules' descriptors export, require and provide. */
class DescriptorTest {
  private static final String PROVIDERS = "duppy.integration.modules.ArchitectureTest#providers";

  private static ModuleDescriptor descriptor(String module) {
    return Library.reference(module).descriptor();
  }

  @Test
  void theCoreExportsFourPackagesAndItsInternalsToItsOwnModulesAlone() {
    ModuleDescriptor core = descriptor("duppy.api");

    assertThat(core.exports())
        .filteredOn(export -> !export.isQualified())
        .map(Exports::source)
        .containsExactlyInAnyOrder(
            "duppy.api", "duppy.api.spi", "duppy.api.ivar", "duppy.api.sync");
    assertThat(core.exports())
        .flatMap(Exports::targets)
        .isSubsetOf("duppy.io.nio", "duppy.jdbc", "duppy.testkit");
    assertThat(core.exports())
        .filteredOn(export -> !Set.of("duppy.testkit").containsAll(export.targets()))
        .map(Exports::source)
        .containsExactlyInAnyOrder("duppy.api.internal.engine", "duppy.api.internal.library");
  }

  @ParameterizedTest
  @MethodSource(PROVIDERS)
  void aProviderExportsItsRootPackageAlone(String module) {
    assertThat(descriptor(module).exports()).map(Exports::source).containsExactly(module);
  }

  @ParameterizedTest
  @FieldSource("duppy.integration.modules.Library#RUNTIME")
  void allButTheBaseOfTheJdkIsOptional(String module) {
    assertThat(descriptor(module).requires())
        .filteredOn(required -> !required.modifiers().contains(STATIC))
        .map(Requires::name)
        .isSubsetOf("java.base", "duppy.api");
  }

  @ParameterizedTest
  @MethodSource(PROVIDERS)
  void theClassPathIsOfferedTheSameProvidersAsTheModulePath(String module) throws IOException {
    assertThat(descriptor(module).provides()).isNotEmpty();
    for (Provides provides : descriptor(module).provides()) {
      try (ModuleReader reader = Library.reference(module).open();
          InputStream list = reader.open("META-INF/services/" + provides.service()).orElseThrow()) {
        assertThat(new String(list.readAllBytes(), UTF_8).lines())
            .containsExactlyElementsOf(provides.providers());
      }
    }
  }
}
