// Command sarama puts sarama behind the line protocol of ../README.md.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/Shopify/sarama"
)

const retryBackoff = 250 * time.Millisecond

var codecs = map[string]sarama.CompressionCodec{
	"none":   sarama.CompressionNone,
	"gzip":   sarama.CompressionGZIP,
	"snappy": sarama.CompressionSnappy,
	"lz4":    sarama.CompressionLZ4,
	"zstd":   sarama.CompressionZSTD,
}

func main() {
	verb, servers, topic, argument := os.Args[1], []string{os.Args[2]}, os.Args[3], os.Args[4]
	sarama.Logger = log.Default()
	config := sarama.NewConfig()
	// This release never asks for ApiVersions, and by default sends versions that Kafka 4 removed.
	config.Version = sarama.MaxVersion
	switch verb {
	case "produce":
		produce(config, servers, topic, argument)
	case "consume":
		consume(config, servers, topic, argument)
	default:
		log.Fatalf("unknown verb %q: use produce or consume", verb)
	}
}

func produce(config *sarama.Config, servers []string, topic, codec string) {
	config.Producer.Compression = codecs[codec]
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Partitioner = sarama.NewManualPartitioner
	config.Producer.Return.Successes = true
	config.Producer.Retry.Max = 100
	config.Producer.Retry.Backoff = retryBackoff
	// With more requests in flight, sarama's retries can reorder records.
	config.Net.MaxOpenRequests = 1
	producer := must(sarama.NewSyncProducer(servers, config))
	var held []*sarama.ProducerMessage
	input := bufio.NewScanner(os.Stdin)
	for input.Scan() {
		fields := strings.Fields(input.Text())
		if fields[0] != "flush" {
			held = append(held, parseRecord(topic, fields[1:]))
			continue
		}
		if err := producer.SendMessages(held); err != nil {
			log.Fatal(err.(sarama.ProducerErrors)[0])
		}
		fmt.Println("acked", len(held))
		held = nil
	}
	check(input.Err())
	check(producer.Close())
}

func parseRecord(topic string, fields []string) *sarama.ProducerMessage {
	message := &sarama.ProducerMessage{
		Topic:     topic,
		Partition: int32(must(strconv.Atoi(fields[0]))),
		Key:       sarama.ByteEncoder(decode(fields[1])),
		Value:     sarama.ByteEncoder(decode(fields[2])),
	}
	for i := 3; i < len(fields); i += 2 {
		message.Headers = append(message.Headers, sarama.RecordHeader{Key: decode(fields[i]), Value: decode(fields[i+1])})
	}
	return message
}

func consume(config *sarama.Config, servers []string, topic, groupID string) {
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	// Without a retention, commits use OffsetCommit version 1, which Kafka 4 removed.
	config.Consumer.Offsets.Retention = 24 * time.Hour
	config.Consumer.Offsets.CommitInterval = 200 * time.Millisecond
	config.Consumer.Group.Session.Timeout = 30 * time.Second
	config.Consumer.Group.Heartbeat.Interval = 200 * time.Millisecond
	config.Consumer.Group.Rebalance.Retry.Backoff = retryBackoff
	config.Consumer.Retry.Backoff = retryBackoff
	group := must(sarama.NewConsumerGroup(servers, groupID, config))
	running, stop := context.WithCancel(context.Background())
	go func() {
		must(io.Copy(io.Discard, os.Stdin))
		stop()
	}()
	// Consume returns at every rebalance, and with an error while the broker is away.
	for running.Err() == nil {
		if err := group.Consume(running, []string{topic}, printer{topic}); err != nil {
			log.Print(err)
			time.Sleep(retryBackoff)
		}
	}
	check(group.Close())
}

type printer struct{ topic string }

func (p printer) Setup(session sarama.ConsumerGroupSession) error {
	line := []any{"assigned"}
	for _, partition := range session.Claims()[p.topic] {
		line = append(line, partition)
	}
	_, err := fmt.Println(line...)
	return err
}

func (printer) Cleanup(sarama.ConsumerGroupSession) error {
	_, err := fmt.Println("assigned")
	return err
}

func (printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		line := []any{"record", message.Partition, message.Offset, encode(message.Key), encode(message.Value)}
		for _, header := range message.Headers {
			line = append(line, encode(header.Key), encode(header.Value))
		}
		must(fmt.Println(line...))
		session.MarkMessage(message, "")
	}
	return nil
}

func decode(field string) []byte {
	if field == "-" {
		return nil
	}
	return must(hex.DecodeString(field[1:]))
}

func encode(bytes []byte) string {
	if bytes == nil {
		return "-"
	}
	return "x" + hex.EncodeToString(bytes)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
