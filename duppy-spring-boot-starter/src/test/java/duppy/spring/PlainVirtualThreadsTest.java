package duppy.spring;

class PlainVirtualThreadsTest extends TomcatTest {
  @Override
  String threads() {
    return "virtual";
  }
}
