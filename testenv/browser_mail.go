package testenv

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rfbgate/rfbgate/internal/process"
)

// MailSink is a loopback SMTP server that keeps what it is sent.
type MailSink struct {
	listener net.Listener
	mutex    sync.Mutex
	messages []string
}

// StartMailSink starts the server.
func StartMailSink() (*MailSink, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	sink := &MailSink{listener: listener}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go sink.serve(textproto.NewConn(conn))
		}
	}()
	return sink, nil
}

func (s *MailSink) serve(conn *textproto.Conn) {
	defer conn.Close()
	for reply := "220 sink"; conn.PrintfLine("%s", reply) == nil && reply != "221 bye"; {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		switch reply = "250 ok"; strings.ToUpper(line) {
		case "QUIT":
			reply = "221 bye"
		case "DATA":
			_ = conn.PrintfLine("354 go on") // the read fails too
			message, err := conn.ReadDotBytes()
			if err != nil {
				return
			}
			s.mutex.Lock()
			s.messages = append(s.messages, string(message))
			s.mutex.Unlock()
		}
	}
}

// Messages returns each message received, with its headers.
func (s *MailSink) Messages() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.messages)
}

// Close stops the server.
func (s *MailSink) Close() { _ = s.listener.Close() } // it fails only if already closed

// Thunderbird is a running mail client.
type Thunderbird struct {
	*process.Process
	// Folders holds an mbox file for each mail folder: "Inbox", "Drafts", "Trash".
	Folders string
}

// InboxSubjects are the messages that Thunderbird starts with, oldest first.
var InboxSubjects = []string{"Minutes of the planning meeting", "Delete the old backups?", "Lunch on Friday"}

// StartThunderbird starts it maximized, with a fresh profile whose local
// account sends to the sink, and waits until it has the focus.
func (d *Desktop) StartThunderbird(ctx context.Context, sink *MailSink) (*Thunderbird, error) {
	profile, err := os.MkdirTemp(d.Dir, ".thunderbird-")
	if err != nil {
		return nil, err
	}
	client := &Thunderbird{Folders: filepath.Join(profile, "Mail", "Local Folders")}
	var inbox strings.Builder
	for index, subject := range InboxSubjects {
		fmt.Fprintf(&inbox, "From - Mon Jan 0%[1]d 09:00:00 2024\nFrom: office@mail.test\nTo: agent@mail.test\nSubject: %[2]s\n"+
			"Date: 0%[1]d Jan 2024 09:00:00 +0000\nMessage-ID: <%[1]d@mail.test>\n\nThe details are at http://office.test/notes/%[1]d\n\n", index+1, subject)
	}
	for name, content := range map[string]string{"Inbox": inbox.String(), "Drafts": "", "Sent": "", "Trash": ""} {
		if err := writeFile(filepath.Join(client.Folders, name), content); err != nil {
			return nil, err
		}
	}
	// Nothing listens at the proxy's address, so every web request fails there.
	nowhere, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	const folders = "mailbox://nobody@Local%20Folders/"
	preferences := geckoPreferences(nowhere)
	maps.Copy(preferences, map[string]any{
		"mail.accountmanager.accounts": "account1", "mail.accountmanager.defaultaccount": "account1",
		"mail.accountmanager.localfoldersserver": "server1", "mail.account.lastKey": 1,
		"mail.account.account1.server": "server1", "mail.account.account1.identities": "id1",
		"mail.server.server1.type": "none", "mail.server.server1.hostname": "Local Folders", "mail.server.server1.name": "Local Folders",
		"mail.server.server1.userName": "nobody", "mail.server.server1.directory": client.Folders,
		"mail.identity.id1.useremail": "agent@mail.test", "mail.identity.id1.valid": true, "mail.identity.id1.smtpServer": "smtp1",
		"mail.identity.id1.draft_folder": folders + "Drafts", "mail.identity.id1.fcc_folder": folders + "Sent",
		"mail.smtpservers": "smtp1", "mail.smtp.defaultserver": "smtp1", "mail.smtpserver.smtp1.hostname": "127.0.0.1",
		"mail.smtpserver.smtp1.port": sink.listener.Addr().(*net.TCPAddr).Port, "mail.smtpserver.smtp1.authMethod": 1,
		"mail.shell.checkDefaultClient": false, "mailnews.start_page.enabled": false, "mailnews.start_page_override.mstone": "ignore",
		"mail.provider.suppress_dialog_on_startup": true, "mail.accounthub.enabled": false, "mail.inappnotifications.enabled": false,
		"mail.rights.version": 99, "mail.spotlight.firstRunDone": true, "mailnews.database.global.indexer.enabled": false,
		"mail.warn_on_send_accel_key": false, "offline.autoDetect": false,
	})
	if err := d.writeGeckoProfile(profile, "messenger/content/messenger", preferences); err != nil {
		return nil, err
	}
	if client.Process, err = d.Launch("thunderbird", "--no-remote", "--profile", profile); err != nil {
		return nil, err
	}
	if err := d.awaitFocus(ctx, client.Process); err != nil {
		client.Stop()
		return nil, fmt.Errorf("thunderbird did not start: %w\n%s", err, d.Output())
	}
	return client, nil
}
