package transport

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// minTokenLength guards against guessing, which a peer can do offline.
const minTokenLength = 20

// tokenTLS derives one key pair from the token. Each side proves in a TLS 1.3
// handshake that it holds that key.
func tokenTLS(token string) (*tls.Config, error) {
	if len(token) < minTokenLength {
		return nil, fmt.Errorf("got a guest token of %d characters, expected at least %d random ones", len(token), minTokenLength)
	}
	seed, err := hkdf.Key(sha256.New, []byte(token), nil, "rfbgate guest channel 1", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(seed)
	public := private.Public().(ed25519.PublicKey)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		InsecureSkipVerify:     true, // the key is checked below; names and dates mean nothing here
		VerifyConnection: func(state tls.ConnectionState) error {
			if !public.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the peer has a different guest token")
			}
			return nil
		},
	}, nil
}
