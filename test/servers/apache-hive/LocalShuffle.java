import java.nio.ByteBuffer;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;

/**
 * Tez starts no container on a node without a shuffle service. On the only node, its tasks read one
 * another's output from the disk, so this one has nothing to serve.
 */
public final class LocalShuffle extends AuxiliaryService {
  public LocalShuffle() {
    super("mapreduce_shuffle");
  }

  @Override
  public void initializeApplication(ApplicationInitializationContext context) {}

  @Override
  public void stopApplication(ApplicationTerminationContext context) {}

  /** The port that tasks give with their output. */
  @Override
  public ByteBuffer getMetaData() {
    return ByteBuffer.allocate(4).putInt(0, 13562);
  }
}
