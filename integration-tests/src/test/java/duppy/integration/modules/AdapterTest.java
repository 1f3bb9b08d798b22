package duppy.integration.modules;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static java.lang.module.ModuleDescriptor.Requires.Modifier.STATIC;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleDescriptor.Requires;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** A module that joins Duppy to another library needs that one, and nothing more. */
@ParameterizedClass
@CsvSource({
  "duppy.servlet, jakarta.servlet, jakarta.servlet..",
  "duppy.micrometer, micrometer.core, io.micrometer.core.."
})
record AdapterTest(String module, String library, String packages) {
  @Test
  void itUsesOnlyItsLibraryAndWhatTheCoreExports() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            module, packages, "duppy.api", "duppy.api.sync", "java..", "org.jspecify..")
        .check(
            new ClassFileImporter()
                .importLocations(List.of(Location.of(Library.path(module).toUri()))));
  }

  @Test
  void itExportsItsRootPackageAndRequiresItsLibrary() {
    ModuleDescriptor descriptor = Library.reference(module).descriptor();

    assertThat(descriptor.exports()).map(Exports::source).containsExactly(module);
    assertThat(descriptor.requires())
        .filteredOn(required -> !required.modifiers().contains(STATIC))
        .map(Requires::name)
        .containsExactlyInAnyOrder("java.base", "duppy.api", library);
  }
}
