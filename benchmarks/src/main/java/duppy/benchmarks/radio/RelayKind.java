package duppy.benchmarks.radio;

import duppy.benchmarks.harness.Jvm;
import duppy.examples.radio.Radio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The two servers, each set to pass a block on at once. Listeners join before there is a burst. */
enum RelayKind {
  DUPPY {
    @Override
    ProcessBuilder command(int port, String password, Path folder) {
      return Jvm.inherited()
          .command(
              Radio.class, List.of("--port", "" + port, "--password", password, "--batch", "0"));
    }
  },

  ICECAST {
    @Override
    ProcessBuilder command(int port, String password, Path folder) throws IOException {
      // It refuses to stay root, and only root may change its owner.
      String owner =
          System.getProperty("user.name").equals("root")
              ? "<changeowner><user>nobody</user><group>nogroup</group></changeowner>"
              : "";
      String configuration =
          """
          <icecast>
            <hostname>localhost</hostname>
            <listen-socket><port>%s</port><bind-address>127.0.0.1</bind-address></listen-socket>
            <authentication><source-password>%s</source-password></authentication>
            <limits>
              <clients>10000</clients>
              <source-timeout>60</source-timeout>
              <burst-size>0</burst-size>
            </limits>
            <fileserve>0</fileserve>
            <paths><logdir>%s</logdir></paths>
            <logging><accesslog>-</accesslog><errorlog>-</errorlog><loglevel>2</loglevel></logging>
            <security><chroot>0</chroot>%s</security>
          </icecast>
          """
              .formatted(port, password, folder, owner);
      Path file = Files.writeString(folder.resolve("icecast.xml"), configuration);
      file.toFile().deleteOnExit();
      return new ProcessBuilder("icecast2", "-c", file.toString());
    }

    // Its orderly exit is slow, and it has nothing to save.
    @Override
    void stop(Process server) {
      server.destroyForcibly();
    }
  };

  abstract ProcessBuilder command(int port, String password, Path folder) throws IOException;

  void stop(Process server) {
    server.destroy();
  }
}
