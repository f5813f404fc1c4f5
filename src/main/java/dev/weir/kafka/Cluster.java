package dev.weir.kafka;

import static java.util.Objects.requireNonNull;

import dev.weir.task.Extent;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.serialization.Deserializer;

/** What readers ask of the cluster, and their clients. Any thread may ask; only making a client can block. */
public final class Cluster implements AutoCloseable {
    static final int POLL_RECORDS = 1000;
    private static final int FETCH_WAIT_MILLIS = 250;

    /** A fetch ends with the first record, and with one broker no partition ever moves behind one that waits. */
    private static final int LONE_FETCH_WAIT_MILLIS = 2000;

    private static final Map<String, Object> ADMIN_TUNING =
            Map.of("request.timeout.ms", 5000, "default.api.timeout.ms", 5000, "retry.backoff.ms", 50);

    private static final Map<String, Object> READER_TUNING = Map.of(
            ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20,
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG, POLL_RECORDS,
            ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1,
            ConsumerConfig.METADATA_MAX_AGE_CONFIG, 10_000,
            ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000,
            ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 10_000);
    private static final Map<String, Object> READER = Map.of(
            ConsumerConfig.ISOLATION_LEVEL_CONFIG,
            "read_committed",
            ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
            false,
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "none",
            ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
            false);

    private final KafkaConfig config;
    private final Admin admin;

    public Cluster(KafkaConfig config) {
        this.config = config;
        this.admin = Admin.create(config.client(ADMIN_TUNING, Map.of()));
    }

    public KafkaConfig config() {
        return config;
    }

    public Admin admin() {
        return admin;
    }

    /** A consumer of committed records that never chooses or commits an offset by itself, unless told to here. */
    public KafkaConsumer<byte[], byte[]> reader(Map<String, ?> settings) {
        return reader(
                settings,
                config.isEmbedded() ? LONE_FETCH_WAIT_MILLIS : FETCH_WAIT_MILLIS,
                new ByteArrayDeserializer());
    }

    /** Spares each value a copy. Its fetches wait only briefly, since a partition that resumes must let one end first. */
    KafkaConsumer<byte[], ByteBuffer> inputReader(Map<String, ?> settings) {
        return reader(settings, FETCH_WAIT_MILLIS, new ByteBufferDeserializer());
    }

    private <V> KafkaConsumer<byte[], V> reader(Map<String, ?> settings, int waitMillis, Deserializer<V> values) {
        Map<String, Object> required = new HashMap<>(READER);
        required.putAll(settings);
        Map<String, Object> tuning = new HashMap<>(READER_TUNING);
        tuning.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, waitMillis);

        return new KafkaConsumer<>(config.client(tuning, required), new ByteArrayDeserializer(), values);
    }

    /** Leaves out the topics that do not exist. */
    public CompletableFuture<List<TopicDescription>> describe(Collection<String> topics) {
        CompletableFuture<List<TopicDescription>> all = CompletableFuture.completedFuture(List.of());
        for (KafkaFuture<TopicDescription> topic :
                admin.describeTopics(topics).topicNameValues().values()) {
            all = all.thenCombine(
                    future(topic)
                            .thenApply(Stream::of)
                            .exceptionallyCompose(
                                    failure -> failure.getCause() instanceof UnknownTopicOrPartitionException
                                            ? CompletableFuture.completedFuture(Stream.empty())
                                            : CompletableFuture.failedFuture(failure)),
                    (known, found) -> Stream.concat(known.stream(), found).toList());
        }
        return all;
    }

    CompletableFuture<Map<String, String>> topicIds(Collection<String> topics) {
        return describe(topics)
                .thenApply(found -> found.stream()
                        .collect(Collectors.toMap(
                                TopicDescription::name, topic -> topic.topicId().toString())));
    }

    /** Each topic's partitions, in order; none for a topic that does not exist. */
    public CompletableFuture<Map<String, List<Extent>>> extents(Collection<String> topics, IsolationLevel isolation) {
        return describe(topics).thenCompose(found -> {
            List<TopicPartition> partitions = found.stream()
                    .flatMap(
                            topic -> partitions(topic.name(), topic.partitions().size()).stream())
                    .toList();
            return offsets(partitions, OffsetSpec.earliest(), isolation)
                    .thenCombine(offsets(partitions, OffsetSpec.latest(), isolation), (begins, ends) -> {
                        Map<String, List<Extent>> extents = new HashMap<>();
                        topics.forEach(topic -> extents.put(topic, List.of()));
                        found.forEach(topic -> extents.put(
                                topic.name(),
                                partitions(topic.name(), topic.partitions().size()).stream()
                                        .map(partition -> new Extent(
                                                topic.topicId().toString(),
                                                begins.getOrDefault(partition, 0L),
                                                ends.getOrDefault(partition, 0L)))
                                        .toList()));
                        return extents;
                    });
        });
    }

    /** Read committed, the latest offset is the last stable one; read uncommitted, the high watermark. */
    public CompletableFuture<Map<TopicPartition, Long>> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        if (partitions.isEmpty()) {
            return CompletableFuture.completedFuture(Map.of());
        }
        Map<TopicPartition, OffsetSpec> asked =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which));
        return future(admin.listOffsets(asked, new ListOffsetsOptions(isolation))
                        .all())
                .thenApply(Cluster::bare);
    }

    private static Map<TopicPartition, Long> bare(Map<TopicPartition, ListOffsetsResultInfo> found) {
        return found.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }

    /** Rises whenever the partition gets another leader. */
    CompletableFuture<Optional<Integer>> leaderEpoch(TopicPartition partition) {
        return future(admin.listOffsets(Map.of(partition, OffsetSpec.latest())).partitionResult(partition))
                .thenApply(ListOffsetsResultInfo::leaderEpoch);
    }

    /** The member ids of a consumer group. */
    public CompletableFuture<Set<String>> members(String group) {
        return future(admin.describeConsumerGroups(List.of(group)).all())
                .thenApply(groups -> requireNonNull(groups.get(group)).members().stream()
                        .map(MemberDescription::consumerId)
                        .collect(Collectors.toSet()));
    }

    CompletableFuture<Void> deleteBefore(TopicPartition partition, long offset) {
        return future(admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    public static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> new TopicPartition(topic, partition))
                .toList();
    }

    /** Kafka's own stage refuses to be completed, and so to be timed out. */
    @SuppressWarnings("FutureReturnValueIgnored") // Either outcome is passed on.
    static <T> CompletableFuture<T> future(KafkaFuture<T> kafka) {
        CompletableFuture<T> future = new CompletableFuture<>();
        kafka.whenComplete((result, failure) -> {
            if (failure == null) {
                future.complete(result);
            } else {
                future.completeExceptionally(failure);
            }
        });
        return future;
    }

    @Override
    public void close() {
        admin.close(Duration.ofMillis(1));
    }
}
