package duppy.io.nio.internal.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The file of a listening Unix socket. Only that file, or a dead socket's, is ever deleted. */
public final class SocketFile {
  private static final int TYPE_MASK = 0xF000;
  private static final int SOCKET_TYPE = 0xC000;

  private final Path path;
  private final @Nullable Object identity;
  private boolean deleted;

  private SocketFile(Path path) throws IOException {
    this.path = path;
    this.identity = identityOf(path);
  }

  /** Binds {@code channel}, in place of a dead socket if one is at the address. */
  public static SocketFile bind(
      ServerSocketChannel channel, UnixDomainSocketAddress address, int backlog)
      throws IOException {
    try {
      channel.bind(address, backlog);
    } catch (BindException inUse) {
      boolean replaced = false;
      try {
        replaced = canProveDeath() && replaceIfDead(channel, address, backlog);
      } catch (IOException | OverlappingFileLockException second) {
        inUse.addSuppressed(second);
      }
      if (!replaced) {
        throw inUse;
      }
    }
    return new SocketFile(address.getPath());
  }

  /** Other systems also refuse a connect when a live listener's queue is full. */
  private static boolean canProveDeath() {
    return "Linux".equals(System.getProperty("os.name"));
  }

  /**
   * Two processes may find the same dead socket, and the slower one would delete the other's new
   * file. A lock file keeps them apart. Its lock belongs to the process, so threads also need this
   * monitor.
   */
  private static synchronized boolean replaceIfDead(
      ServerSocketChannel channel, UnixDomainSocketAddress address, int backlog)
      throws IOException {
    Path path = address.getPath();
    if (!isSocket(path) || isListed(path)) {
      return false;
    }
    Path lockFile = path.resolveSibling(path.getFileName() + ".duppy-lock");
    try (FileChannel lock = FileChannel.open(lockFile, CREATE, WRITE, NOFOLLOW_LINKS)) {
      if (lock.tryLock() == null) {
        return false;
      }
      try {
        if (!isSocket(path) || isListed(path) || !refuses(address)) {
          return false;
        }
        Files.delete(path);
        channel.bind(address, backlog);
        return true;
      } finally {
        Files.deleteIfExists(lockFile);
      }
    }
  }

  /** Returns whether {@code path} itself, and not the target of a link, is a socket's file. */
  private static boolean isSocket(Path path) throws IOException {
    return ((int) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS) & TYPE_MASK) == SOCKET_TYPE;
  }

  /**
   * Returns whether the kernel lists an unconnected socket at {@code path}. This spares a live
   * listener the probe of {@link #refuses}, and finds one that is bound and does not listen yet.
   */
  private static boolean isListed(Path path) throws IOException {
    Path table = Path.of("/proc/net/unix");
    if (!Files.isReadable(table)) {
      return false;
    }
    List<String> names = List.of(path.toString(), path.toAbsolutePath().normalize().toString());
    // The columns are Num, RefCount, Protocol, Flags, Type, St, Inode and Path.
    return new String(Files.readAllBytes(table), UTF_8)
        .lines()
        .map(line -> line.split(" +", 8))
        .anyMatch(row -> row.length == 8 && row[5].equals("01") && names.contains(row[7]));
  }

  /** This finds a listener that is listed under another path, or in another container. */
  private static boolean refuses(UnixDomainSocketAddress address) throws IOException {
    try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      probe.configureBlocking(false);
      probe.connect(address);
      return false;
    } catch (ConnectException refused) {
      return true;
    }
  }

  /** Returns whether {@code path} leads to something that may be a socket. */
  static boolean mayBeSocket(Path path) {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).isOther();
    } catch (IOException unreachable) {
      return false;
    }
  }

  /** Deletes the file, unless another has taken its place. Later calls do nothing. */
  public synchronized void delete() throws IOException {
    if (!deleted) {
      deleted = true;
      if (Objects.equals(identity, identityOf(path))) {
        Files.deleteIfExists(path);
      }
    }
  }

  /** Returns null if there is no such file, or if the system gives its files no key. */
  private static @Nullable Object identityOf(Path path) throws IOException {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS).fileKey();
    } catch (NoSuchFileException gone) {
      return null;
    }
  }
}
