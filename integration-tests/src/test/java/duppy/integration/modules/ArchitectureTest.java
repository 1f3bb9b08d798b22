package duppy.integration.modules;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noCodeUnits;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import com.tngtech.archunit.lang.ArchCondition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Who may depend on whom, checked on the compiled classes. */
class ArchitectureTest {
  private static final Map<String, JavaClasses> CLASSES =
      Library.ALL.stream().collect(Collectors.toMap(Function.identity(), ArchitectureTest::load));

  private static JavaClasses load(String module) {
    return new ClassFileImporter()
        .importLocations(List.of(Location.of(Library.path(module).toUri())));
  }

  static Stream<String> providers() {
    return Library.RUNTIME.stream().filter(module -> !module.equals("duppy.api"));
  }

  @ParameterizedTest
  @FieldSource("duppy.integration.modules.Library#ALL")
  void aModuleIsNamedForItsRootPackage(String module) {
    classes().should().resideInAPackage(module + "..").check(CLASSES.get(module));
  }

  @Test
  void theCoreNeedsOnlyTheJdk() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "duppy.api..", "java..", "javax..", "jdk.jfr..", "jdk.management..", "org.jspecify..")
        .check(CLASSES.get("duppy.api"));
  }

  @ParameterizedTest
  @MethodSource("providers")
  void aProviderUsesOnlyTheJdkAndWhatTheCoreExports(String module) {
    List<String> allowed =
        new ArrayList<>(List.of(module + "..", "java..", "javax..", "org.jspecify.."));
    Library.reference("duppy.api").descriptor().exports().stream()
        .filter(export -> !export.isQualified() || export.targets().contains(module))
        .forEach(export -> allowed.add(export.source()));
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed.toArray(String[]::new))
        .check(CLASSES.get(module));
  }

  @ParameterizedTest
  @FieldSource("duppy.integration.modules.Library#ALL")
  void noInternalPackageLiesOnACycle(String module) {
    slices()
        .matching(module + ".internal.(*)..")
        .should()
        .beFreeOfCycles()
        .allowEmptyShould(true)
        .check(CLASSES.get(module));
  }

  @Test
  void theEngineImportsOnlyFromLowerLayers() {
    List<String> layers =
        List.of(
            "support library",
            "jdk fair",
            "platform",
            "timer band",
            "queue poll",
            "runner",
            "admission",
            "worker",
            "lifecycle",
            "ivar",
            "wait",
            "task cancel",
            "computation",
            "ranked sync gate",
            "executor monitor",
            "engine");
    List<String> allowed = new ArrayList<>();
    for (String layer : layers) {
      List<String> packages =
          Stream.of(layer.split(" ", -1)).map(name -> "duppy.api.internal." + name).toList();
      for (String each : packages) {
        noClasses()
            .that()
            .resideInAPackage(each)
            .should()
            .dependOnClassesThat(
                DescribedPredicate.describe(
                    "are in the same layer or above",
                    type ->
                        isInternal(type)
                            && !type.getPackageName().equals(each)
                            && !allowed.contains(type.getPackageName())))
            .check(CLASSES.get("duppy.api"));
      }
      allowed.addAll(packages);
    }
    assertThat(CLASSES.get("duppy.api").stream().filter(ArchitectureTest::isInternal))
        .allMatch(type -> allowed.contains(type.getPackageName()));
  }

  @Test
  void theTestkitFavoursNoPool() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("duppy.pool..")
        .check(CLASSES.get("duppy.testkit"));
  }

  @ParameterizedTest
  @FieldSource("duppy.integration.modules.Library#ALL")
  void noExportedSignatureNamesAnInternalType(String module) {
    noCodeUnits()
        .that(DescribedPredicate.describe("are exported", ArchitectureTest::isExported))
        .should(
            ArchCondition.from(
                DescribedPredicate.<JavaCodeUnit>describe(
                    "name an internal type",
                    unit ->
                        unit.getAllInvolvedRawTypes().stream().anyMatch(type -> isInternal(type)))))
        .check(CLASSES.get(module));
  }

  private static boolean isExported(JavaCodeUnit unit) {
    return !isInternal(unit.getOwner())
        && unit.getOwner().getModifiers().contains(JavaModifier.PUBLIC)
        && (unit.getModifiers().contains(JavaModifier.PUBLIC)
            || unit.getModifiers().contains(JavaModifier.PROTECTED));
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().contains(".internal");
  }
}
